import { getOrCreate } from '../core/collections.ts';
import { relativeInside, resolvePath } from '../core/paths.ts';
import type { Snapshot } from '../core/snapshot.ts';
import { refuseOversize } from './disk.ts';
import { git, gitFields } from './git.ts';
import { followLinks } from './links.ts';
import { hasFolder, namesIn } from './listing.ts';

const LINK_MODE = '120000';
const SUBMODULE_MODE = '160000';

interface Stored {
  readonly mode: string;
  readonly id: string;
}

/** What is about to be committed. */
export async function stagedTree(root: string): Promise<Snapshot> {
  return storedTree(root, await gitFields(root, ['ls-files', '-z', '--stage']), 1);
}

export async function commitTree(root: string, commit: string): Promise<Snapshot> {
  return storedTree(root, await gitFields(root, ['ls-tree', '-z', '-r', '--full-tree', '--end-of-options', commit]), 2);
}

async function storedTree(root: string, lines: readonly string[], idColumn: number): Promise<Snapshot> {
  const objects = new Map<string, Stored>();
  for (const line of lines) {
    const tab = line.indexOf('\t');
    const columns = line.slice(0, tab).split(' ');
    objects.set(line.slice(tab + 1), { mode: columns[0] ?? '', id: columns[idColumn] ?? '' });
  }
  const files = [...objects.keys()].sort();
  const texts = new Map<string, Promise<string>>();
  const textOf = (path: string, { id }: Stored): Promise<string> =>
    getOrCreate(texts, id, async () => {
      refuseOversize(path, Number(await git(root, ['cat-file', '-s', id])));
      return git(root, ['cat-file', 'blob', id]);
    });

  const links = new Map<string, string>();
  for (const [path, stored] of objects) {
    if (stored.mode === LINK_MODE) links.set(resolvePath(root, path), await textOf(path, stored));
  }
  const realPath = (path: string): string => (links.size === 0 ? path : followLinks(path, (step) => links.get(step)));
  const inside = (path: string): string | undefined => relativeInside(root, realPath(resolvePath(root, path)));

  return {
    root,
    files,
    realPath,
    kindOf(path) {
      const relative = inside(path);
      if (relative === undefined) return undefined;
      if (hasFolder(files, relative) || objects.get(relative)?.mode === SUBMODULE_MODE) return 'folder';
      return objects.has(relative) ? 'file' : undefined;
    },
    async read(path) {
      const stored = objects.get(inside(path) ?? '');
      return stored && stored.mode !== SUBMODULE_MODE && stored.mode !== LINK_MODE ? textOf(path, stored) : undefined;
    },
    async list(folder) {
      const relative = inside(folder);
      return relative === undefined ? [] : namesIn(files, relative);
    },
    ignored: async () => [],
  };
}
