import type { Snapshot } from '../model/snapshot.ts';
import { foldersAbove, isInside, joinPath, relativeInside, resolvePath } from '../util/paths.ts';
import { isIgnoredByGit } from './git.ts';
import { hasFile, hasFolder } from './listing.ts';

/** The working tree as a teammate has it: without what git ignores. Listing all of that would take a second walk. */
export function withoutIgnored(tree: Snapshot): Snapshot {
  const { root, files } = tree;
  function isListed(given: string): boolean {
    const path = relativeInside(root, resolvePath(root, given));
    if (path === undefined || isInside('.git', path) || hasFolder(files, path)) return true;
    // What lies in a linked folder or a submodule is listed as that one entry.
    return [path, ...foldersAbove(path)].some((step) => hasFile(files, step));
  }
  /** Git has the last word, since a disk that minds no letter case also finds a file under another spelling. */
  async function isIgnored(path: string): Promise<boolean> {
    if (isListed(path) || !tree.kindOf(resolvePath(root, path))) return false;
    const unlisted = [...foldersAbove(path), path].find((step) => !isListed(step)) ?? path;
    return (await isIgnoredByGit(root, unlisted)) || (unlisted !== path && (await isIgnoredByGit(root, path)));
  }
  return {
    root,
    files,
    realPath: tree.realPath,
    kindOf: (path) => (isListed(path) ? tree.kindOf(path) : undefined),
    read: async (path) => ((await isIgnored(path)) ? undefined : tree.read(path)),
    async list(folder) {
      const kept: string[] = [];
      if (await isIgnored(folder)) return kept;
      for (const name of await tree.list(folder)) if (!(await isIgnored(joinPath(folder, name)))) kept.push(name);
      return kept;
    },
    ignored: async () => [],
  };
}
