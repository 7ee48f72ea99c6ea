import { foldersAbove, joinPath, relativeInside } from '../core/paths.ts';
import type { Snapshot } from '../core/snapshot.ts';

/** The working tree as a teammate has it: without what git ignores. */
export async function withoutIgnored(tree: Snapshot): Promise<Snapshot> {
  const ignored = new Set((await tree.ignored()).map((path) => path.replace(/\/$/, '')));
  const isIgnored = (path: string): boolean => [path, ...foldersAbove(path)].some((step) => ignored.has(step));
  return {
    root: tree.root,
    files: tree.files,
    realPath: tree.realPath,
    kindOf: (path) => (isIgnored(relativeInside(tree.root, path) ?? '') ? undefined : tree.kindOf(path)),
    read: async (path) => (isIgnored(path) ? undefined : tree.read(path)),
    list: async (folder) => (await tree.list(folder)).filter((name) => !isIgnored(joinPath(folder, name))),
    ignored: async () => [],
  };
}
