import { cachedFor, getOrCreate, lowerBound } from '../util/collections.ts';
import { parentOf, relativeInside } from '../util/paths.ts';

/** Sorted, and with no path twice. Git's own order mostly is that already, and then this is the same array. */
export function sortedOnce(paths: string[]): string[] {
  let at = 1;
  while (at < paths.length && (paths[at - 1] as string) < (paths[at] as string)) at++;
  return at >= paths.length ? paths : paths.toSorted().filter((path, index, all) => path !== all[index - 1]);
}

export function hasFile(sorted: readonly string[], path: string): boolean {
  return sorted[lowerBound(sorted, path)] === path;
}

/** Every file below a folder. */
export function filesIn(sorted: readonly string[], folder: string): readonly string[] {
  // `0` is the character after `/`.
  return folder === '' ? sorted : sorted.slice(lowerBound(sorted, `${folder}/`), lowerBound(sorted, `${folder}0`));
}

export function hasFolder(sorted: readonly string[], folder: string): boolean {
  return folder === '' || (sorted[lowerBound(sorted, `${folder}/`)]?.startsWith(`${folder}/`) ?? false);
}

export function namesIn(sorted: readonly string[], folder: string): string[] {
  const names = filesIn(sorted, folder).map((path) => relativeInside(folder, path)?.split('/')[0] ?? '');
  return [...new Set(names)].sort();
}
// Several searches go over every file. They share one pass, which copies no name.

interface FileIndex {
  readonly folders: readonly string[];
  /** The places of the files, by the key of their name. */
  readonly alike: ReadonlyMap<number, readonly number[]>;
}

/** The key of a name with a letter there that is not ASCII, and so may have another case that is. */
const FOREIGN = -1;
const CASE_BITS = 0x20 * (1 + 2 ** 7 + 2 ** 14 + 2 ** 21);

/** The first two and the last two characters of the name that begins at `start`, in either case, as one number. */
function keyOf(path: string, start: number): number {
  const a = path.charCodeAt(start);
  const b = path.charCodeAt(start + 1);
  const y = path.charCodeAt(path.length - 2);
  const z = path.charCodeAt(path.length - 1);
  return (a | b | y | z) > 127 ? FOREIGN : (a << 21) | (b << 14) | (y << 7) | z | CASE_BITS;
}

/** The parts of a key that a pattern fixes. */
function maskOf(pattern: string): number {
  const star = pattern.indexOf('*');
  const leading = star < 0 ? pattern.length : star;
  const trailing = pattern.length - pattern.lastIndexOf('*') - 1;
  const isFixed = [leading > 0, leading > 1, trailing > 1, trailing > 0];
  return keyOf(pattern, 0) === FOREIGN ? 0 : isFixed.reduce((mask, each) => (mask << 7) | (each ? 127 : 0), 0);
}

const indexOf = cachedFor((files: readonly string[]): FileIndex => {
  const folders = new Set(['']);
  const addFolder = (folder: string): void => {
    if (folders.has(folder)) return;
    addFolder(parentOf(folder));
    folders.add(folder);
  };
  const alike = new Map<number, number[]>();
  let last = '';
  for (let place = 0; place < files.length; place++) {
    const path = files[place] as string;
    const slash = path.lastIndexOf('/');
    if (slash > 0 && path.slice(0, slash) !== last) {
      last = path.slice(0, slash);
      addFolder(last);
    }
    const key = keyOf(path, slash + 1);
    const group = alike.get(key);
    if (group) group.push(place);
    else alike.set(key, [place]);
  }
  return { folders: [...folders].slice(1), alike };
});

/** Every folder but the root, each after its parent. */
export function foldersOf(files: readonly string[]): readonly string[] {
  return indexOf(files).folders;
}

/** The files that may have one of these names, in any case, and some that do not. A name may hold `*`. */
export function filesLike(files: readonly string[], names: readonly string[]): string[] {
  const keysByMask = new Map<number, Set<number>>();
  for (const name of names) {
    const mask = maskOf(name);
    getOrCreate(keysByMask, mask, () => new Set()).add(keyOf(name, 0) & mask);
  }
  const { alike } = indexOf(files);
  const keys = [...alike.keys()];
  const places = [...(alike.get(FOREIGN) ?? [])];
  keysByMask.forEach((wanted, mask) => {
    for (const key of keys.filter((each) => wanted.has(each & mask)))
      for (const place of alike.get(key) ?? []) places.push(place);
  });
  return Array.from(Uint32Array.from(new Set(places)).sort(), (place) => files[place] as string);
}
