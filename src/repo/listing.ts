// Questions about a snapshot's sorted list of files. None of them touches the disk.
import { nameSet } from '../patterns/names.ts';
import { cachedFor, groupBy, lowerBound } from '../util/collections.ts';
import { nameOf, parentOf, perFolder, relativeInside } from '../util/paths.ts';

/** Git's listings mostly are sorted and unique already, and are then returned as they are. */
export function sortedUnique(paths: string[]): string[] {
  if (paths.every((path, index) => index === 0 || (paths[index - 1] as string) < path)) return paths;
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
  const folders = new Set<string>();
  const add = (folder: string): void => {
    if (folder === '' || folders.has(folder)) return;
    add(parentOf(folder));
    folders.add(folder);
  };
  files.forEach(perFolder(add));
  return [...folders];
});

/** The key of a name that starts or ends outside ASCII. Its lower case may be ASCII, so it is always a candidate. */
const NOT_ASCII = -1;
const LOWER_CASE_BITS = 0x20 * (1 + 2 ** 7 + 2 ** 14 + 2 ** 21);

/** The first two and last two characters of a path's name as one number. Unlike a string key, it allocates nothing. */
function keyOf(path: string): number {
  const start = path.lastIndexOf('/') + 1;
  const [a, b] = [path.charCodeAt(start), path.charCodeAt(start + 1)];
  const [y, z] = [path.charCodeAt(path.length - 2), path.charCodeAt(path.length - 1)];
  return (a | b | y | z) > 127 ? NOT_ASCII : (a << 21) | (b << 14) | (y << 7) | z | LOWER_CASE_BITS;
}

/** The bits of a key that a name's literal characters determine: only those of `ml` for `*.yml`. */
function maskOf(name: string): number {
  if (keyOf(name) === NOT_ASCII) return 0;
  const star = name.indexOf('*');
  const leading = star < 0 ? name.length : star;
  const trailing = name.length - name.lastIndexOf('*') - 1;
  const bits = (isFixed: boolean, shift: number): number => (isFixed ? 127 << shift : 0);
  return bits(leading > 0, 21) | bits(leading > 1, 14) | bits(trailing > 1, 7) | bits(trailing > 0, 0);
}

const filesByKey = cachedFor((files: readonly string[]) => [...groupBy(files, keyOf)]);

/** The files that have one of these names, in any letter case and any folder. A `*` in a name is any text. */
export function filesNamed(files: readonly string[], names: readonly string[]): string[] {
  const wanted = Array.from(groupBy(names, maskOf), ([mask, group]) => ({
    mask,
    keys: new Set(group.map((name) => keyOf(name) & mask)),
  }));
  const isNamed = nameSet(names);
  return filesByKey(files)
    .filter(([key]) => key === NOT_ASCII || wanted.some(({ mask, keys }) => keys.has(key & mask)))
    .flatMap(([, paths]) => paths.filter((path) => isNamed(nameOf(path))))
    .sort();
}
