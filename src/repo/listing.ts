import { relativeInside } from '../core/paths.ts';

/** The index of the first path that is not before `path`. */
export function lowerBound(sorted: readonly string[], path: string): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((sorted[middle] ?? '') < path) low = middle + 1;
    else high = middle;
  }
  return low;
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
