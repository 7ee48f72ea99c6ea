import { createHash } from 'node:crypto';
import script from './page/main.ts?inline';
import style from './page/style.css?inline';
import type { ReportData } from './types.ts';

function hashOf(text: string): string {
  return `'sha256-${createHash('sha256').update(text).digest('base64')}'`;
}

/** The repository's text enters only as JSON with no `<` in it, and the policy lets nothing else load or run. */
export function reportHtml(data: ReportData): string {
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src ${hashOf(script)}; style-src ${hashOf(style)}; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>perms report</title>
<style>${style}</style>
</head>
<body>
<noscript>This report needs JavaScript. Where a site blocks it, download the file and open it.</noscript>
<script type="application/json" id="data">${JSON.stringify(data).replaceAll('<', '\\u003c')}</script>
<script>${script}</script>
</body>
</html>
`;
}
