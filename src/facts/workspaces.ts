// The globs by which a monorepo's own tools name its packages.
import type { Snapshot } from '../model/snapshot.ts';
import { hasFile } from '../repo/listing.ts';
import { textOrEmpty } from './file-kind.ts';

/** For each file, the part that lists the packages. The result is only a suggestion, so no parser is loaded for it. */
const LISTS: Readonly<Record<string, RegExp>> = {
  'pnpm-workspace.yaml': /^packages:((?:.*\n(?=\s|-|#))*.*)/m,
  'package.json': /"workspaces"\s*:\s*(?:\{[^}]*?"packages"\s*:\s*)?\[([^\]]*)/,
  'Cargo.toml': /^\[workspace\][^[]*?^members\s*=\s*\[([^\]]*)/m,
  'pyproject.toml': /^\[tool\.uv\.workspace\][^[]*?^members\s*=\s*\[([^\]]*)/m,
  'go.work': /^use\s*\(([^)]*)/m,
};

export async function workspaceGlobs(snapshot: Snapshot): Promise<string[]> {
  const globs: string[] = [];
  for (const [path, list] of Object.entries(LISTS)) {
    const text = hasFile(snapshot.files, path) ? list.exec(await textOrEmpty(snapshot, path))?.[1] : undefined;
    globs.push(...(text?.replace(/(#|\/\/).*/g, '').match(/[\w.!*@][\w./*@-]*/g) ?? []));
  }
  // `packages/**` would name every folder of every package.
  const plain = globs.map((glob) => glob.replace(/^\.\/|\/$/g, '').replace(/^([^!].*)\/\*\*$/, '$1/*'));
  return [...new Set(plain)].filter((glob) => glob !== '.');
}
