// Questions about a snapshot's sorted list of files. None of them touches the disk.
import { nameSet } from '../patterns/names.ts';
import { cachedFor, groupBy, lowerBound } from '../util/collections.ts';
import { foldersAbove, nameOf, parentOf, relativeInside } from '../util/paths.ts';

export function sortedUnique(paths: readonly string[]): string[] {
  return paths.toSorted().filter((path, index, all) => path !== all[index - 1]);
}

export function hasFile(sorted: readonly string[], path: string): boolean {
  return sorted[lowerBound(sorted, path)] === path;
}

export function hasFolder(sorted: readonly string[], folder: string): boolean {
  return folder === '' || (sorted[lowerBound(sorted, `${folder}/`)]?.startsWith(`${folder}/`) ?? false);
}

/** Every file below a folder, at any depth. */
export function filesIn(sorted: readonly string[], folder: string): readonly string[] {
  // `0` is the character after `/`.
  return folder === '' ? sorted : sorted.slice(lowerBound(sorted, `${folder}/`), lowerBound(sorted, `${folder}0`));
}

/** The names of the files and folders directly in a folder. */
export function namesIn(sorted: readonly string[], folder: string): string[] {
  return sortedUnique(filesIn(sorted, folder).map((path) => relativeInside(folder, path)?.split('/')[0] ?? ''));
}

/** Every folder but the root, each after its parent. */
export const foldersOf = cachedFor((files: readonly string[]): readonly string[] => {
  const parents = [...new Set(files.map(parentOf))];
  return [...new Set(parents.flatMap((folder) => foldersAbove(`${folder}/`)))];
});

const byName = cachedFor((files: readonly string[]) => groupBy(files, (path) => nameOf(path).toLowerCase()));

/** The files that have one of these names, in any letter case and any folder. A `*` in a name is any text. */
export function filesNamed(files: readonly string[], names: readonly string[]): string[] {
  const index = byName(files);
  const keys = names.some((name) => name.includes('*')) ? [...index.keys()].filter(nameSet(names)) : names;
  return sortedUnique(keys.flatMap((name) => index.get(name.toLowerCase()) ?? []));
}
