import { lowerBound } from '../util/collections.ts';
import { relativeInside } from '../util/paths.ts';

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
