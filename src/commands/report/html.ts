// Makes the report one HTML file, with its script, style and data inline, and writes it.
import { createHash } from 'node:crypto';
import { lstatSync } from 'node:fs';
import { resolve } from 'node:path';
import { writeWhole } from '../../project/write-whole.ts';
import { diskRealPath, portablePath, realFolder } from '../../repo/disk.ts';
import { repositoryRoot } from '../../repo/git.ts';
import script from '../../review/report/page/main.ts?inline';
import style from '../../review/report/page/style.css?inline';
import type { ReportData } from '../../review/report/types.ts';
import { PermsError } from '../../util/errors.ts';
import { foldersAbove, isInside, relativeInside, resolvePath } from '../../util/paths.ts';

function hashOf(text: string): string {
  return `'sha256-${createHash('sha256').update(text).digest('base64')}'`;
}

/** The repository's text enters only as JSON with no `<` in it, and the content security policy lets nothing else load or run. */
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

/** Someone else's commit could add a link that makes the report overwrite a file outside the repository. */
function refuseLinks(root: string, location: string): void {
  if (lstatSync(location, { throwIfNoEntry: false })?.isFile() === false) throw new Error('it is not a plain file');
  const link = foldersAbove(relativeInside(root, location) ?? '').find(
    (folder) => !isInside(root, diskRealPath(resolvePath(root, folder))),
  );
  if (link !== undefined) throw new Error(`${link} is a link that leads out of the repository`);
}

export async function writeReport(path: string, html: string): Promise<void> {
  const root = realFolder(await repositoryRoot(process.cwd()));
  try {
    refuseLinks(root, portablePath(resolve(path)));
    writeWhole(resolve(path), html);
  } catch (error) {
    const cause = error instanceof Error ? error.message : String(error);
    throw new PermsError(`cannot write ${path}: ${cause}`, 'name another file with --output, or - for standard output');
  }
}
