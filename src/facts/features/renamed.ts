import { filesIn, hasFile, hasFolder } from '../../repo/listing.ts';
import { foldersAbove, nameOf, parentOf } from '../../util/paths.ts';
import type { History } from '../history.ts';

export interface Naming {
  /** The outermost folder of the path that is named after the feature. */
  folderOf(path: string): string | undefined;
  isNamed(path: string): boolean;
}

/**
 * Files that had the feature's name until it was renamed. Where the name lives on in the old place, the file has left
 * the feature instead, as one does that becomes a shared helper.
 */
export function renamedFiles(
  files: readonly string[],
  named: readonly string[],
  history: History,
  { folderOf, isNamed }: Naming,
): string[] {
  const stillNamed = new Set(named.flatMap((path) => ['', ...foldersAbove(path)]));
  const renames = history.commits.flatMap((commit) => commit.renames ?? []);
  const followed = renames.filter(({ from, to }) => {
    if (!hasFile(files, to) || !isNamed(from) || isNamed(to)) return false;
    const folder = folderOf(from);
    // A route's parameter, such as `[userId]`, gets a new name without the feature getting one.
    if (folder !== undefined && (hasFolder(files, folder) || nameOf(folder).startsWith('['))) return false;
    const home = ['', ...foldersAbove(folder ?? from)].findLast((each) => hasFolder(files, each)) ?? '';
    return !stillNamed.has(home);
  });
  return [...new Set(followed.map(({ to }) => to))].sort();
}

/** The folder that a file shares only with other chosen files, if it has company there. */
export function wholeFolder(path: string, files: readonly string[], chosen: ReadonlySet<string>): string | undefined {
  const folder = parentOf(path);
  const inside = filesIn(files, folder);
  return folder !== '' && inside.length > 1 && inside.every((each) => chosen.has(each)) ? folder : undefined;
}
