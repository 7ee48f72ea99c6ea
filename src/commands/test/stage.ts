// The throwaway place in which a real agent runs. It stands in for the whole disk, so that paths keep their relations.
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { put } from '../../agents/shared/live/stage.ts';
import type { Stage } from '../../model/live.ts';
import type { SourceFile } from '../../model/settings.ts';
import type { Snapshot } from '../../model/snapshot.ts';
import { diskKind, diskLink, realFolder } from '../../repo/disk.ts';
import { parentOf, resolvePath } from '../../util/paths.ts';

/** Even an empty file here could change how an agent starts. The driver gives the ones that belong. */
const AGENTS_OWN = /(^|\/)(\.claude|\.codex|\.mcp\.json)(\/|$)/i;

export interface Copy extends Stage {
  /** The place in the copy of a real absolute path. No path leads out, whatever `..` it holds. */
  relocate(path: string): string;
}

/** Runs work in a new copy that is still empty, and removes that however the work ends. */
export async function inCopy<Result>(
  real: Pick<Stage, 'root' | 'home'>,
  work: (copy: Copy) => Promise<Result>,
): Promise<Result> {
  const folder = realFolder(mkdtempSync(join(tmpdir(), 'perms-live-')));
  const relocate = (path: string): string =>
    resolvePath(`${folder}/disk`, `.${resolvePath('/', `/${path.replace(/^([a-z]):/i, '$1')}`)}`);
  try {
    const [root, home] = [relocate(real.root), relocate(real.home)];
    for (const path of [root, home]) mkdirSync(path, { recursive: true });
    const env = { PATH: process.env.PATH, HOME: home, GIT_CONFIG_NOSYSTEM: '1' };
    execFileSync('git', ['init', '--quiet', '--template=', root], { env, stdio: 'pipe' });
    return await work({ folder, root, cwd: root, home, relocate });
  } finally {
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** The tree's names with no contents, and these settings. A link leads to its target's place in the copy. */
export function layOut(copy: Copy, tree: Snapshot, settings: readonly SourceFile[]): void {
  const [folders, files, links] = [new Set<string>(), new Set<string>(), new Map<string, string>()];
  for (const path of tree.files.filter((each) => !AGENTS_OWN.test(each))) {
    const written = `${tree.root}/${path}`;
    const real = tree.realPath(written);
    const kind = diskKind(real);
    if (diskLink(written)) links.set(copy.relocate(written), copy.relocate(real));
    if (kind && !AGENTS_OWN.test(real.replace(tree.root, '')))
      (kind === 'folder' ? folders : files).add(copy.relocate(real));
  }
  for (const path of [...files, ...links.keys()]) folders.add(parentOf(path));
  for (const path of folders) mkdirSync(path, { recursive: true });
  for (const path of files) writeFileSync(path, '');
  for (const { path, text } of settings) put(copy.relocate(resolvePath(tree.root, path)), text);
  for (const [path, target] of links) symlinkSync(target, path);
}
