import type { Snapshot } from '../../../model/snapshot.ts';
import { getOrCreate } from '../../../util/collections.ts';
import { foldersAbove, joinPath, parentOf } from '../../../util/paths.ts';
import { isInDependency } from '../folders.ts';
import { onlyOne, treeOf } from './tree.ts';

const MAJOR_VERSION = /\/v\d+$/;

/** Maps import paths by the repository's go.mod files. Undefined where none of them names a module. */
export async function goModuleMapping(snapshot: Snapshot): Promise<((path: string) => string | undefined) | undefined> {
  const tree = treeOf(snapshot);
  const exact = new Map<string, string[]>();
  const anyVersion = new Map<string, string[]>();
  for (const manifest of tree.byName.get('go.mod') ?? []) {
    if (isInDependency(manifest)) continue;
    const module = /^\uFEFF?[ \t]*module[ \t]+"?([^\s"]+)/m.exec((await snapshot.read(manifest)) ?? '')?.[1];
    if (!module) continue;
    getOrCreate(exact, module, () => []).push(parentOf(manifest));
    getOrCreate(anyVersion, module.replace(MAJOR_VERSION, ''), () => []).push(parentOf(manifest));
  }
  if (exact.size === 0) return undefined;
  return (path) => {
    for (const module of foldersAbove(path).reverse()) {
      const folders = exact.get(module) ?? anyVersion.get(module.replace(MAJOR_VERSION, ''));
      // A last step such as v2 may also be a plain folder of the module above.
      const isFolder = (folder: string): boolean => tree.folders.has(joinPath(folder, module.split('/').at(-1) ?? ''));
      if (!folders || (!exact.has(module) && MAJOR_VERSION.test(module) && folders.some(isFolder))) continue;
      return onlyOne(folders.map((folder) => tree.find(joinPath(folder, path.slice(module.length + 1)))));
    }
    return undefined;
  };
}
