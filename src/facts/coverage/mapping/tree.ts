import type { Snapshot } from '../../../model/snapshot.ts';
import { foldersOf } from '../../../repo/file-index.ts';
import { cachedFor, groupBy } from '../../../util/collections.ts';
import { nameOf, parentOf } from '../../../util/paths.ts';
import { isManifest } from '../stacks.ts';

/** The repository's files, indexed for mapping. */
export interface Tree {
  readonly byName: ReadonlyMap<string, readonly string[]>;
  readonly folders: ReadonlySet<string>;
  /** Folders with a manifest. */
  readonly projects: ReadonlySet<string>;
  /** The path as the repository spells it, where it has that file. */
  find(path: string): string | undefined;
}

export const treeOf = cachedFor(({ files }: Snapshot): Tree => {
  const known = new Set(files);
  let byName: Tree['byName'] | undefined;
  return {
    // Few reports need it.
    get byName() {
      byName ??= groupBy(files, nameOf);
      return byName;
    },
    folders: new Set(foldersOf(files)),
    projects: new Set(files.filter(isManifest).map(parentOf)),
    // macOS reports accented names decomposed, and git stores them composed.
    find: (path) => (known.has(path) ? path : [path.normalize()].find((composed) => known.has(composed))),
  };
});

export function onlyOne(paths: readonly (string | undefined)[]): string | undefined {
  if (paths.length <= 1) return paths[0];
  const distinct = new Set(paths);
  distinct.delete(undefined);
  return distinct.size === 1 ? [...distinct][0] : undefined;
}
