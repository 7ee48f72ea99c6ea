import { PermsError } from '../core/errors.ts';
import { DRAFT_SUFFIX, foldersAbove, isAbsolute, isInside, relativeInside, resolvePath } from '../core/paths.ts';
import type { Snapshot } from '../core/snapshot.ts';
import { diskKind, diskLink, listDiskFolder, readDiskFile } from './disk.ts';
import { gitFields } from './git.ts';
import { hasFile, namesIn } from './listing.ts';
import { realPathsIn } from './real-paths.ts';
import { isSettingsPath } from './settings-path.ts';
import { absentFileReader } from './sparse.ts';

export interface WorkingTree extends Snapshot {
  /** Those of the files that git does not track. */
  readonly untracked: readonly string[];
}

const UNTRACKED_TAG = '? ';

/** A nested repository is listed with a slash. */
function pathIn(line: string): string {
  return line.slice(UNTRACKED_TAG.length, line.endsWith('/') ? -1 : undefined);
}

function listIgnored(root: string): Promise<string[]> {
  return gitFields(root, ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory']);
}

/** For work that is sure to ask what git ignores: the two walks through the folders then run at once. */
export async function workingTreeWithIgnored(root: string): Promise<WorkingTree> {
  const [tree, ignored] = await Promise.all([workingTree(root), listIgnored(root)]);
  return { ...tree, ignored: async () => ignored };
}

/** The files on disk. A tracked file that is absent, as in a sparse checkout, is still listed. */
export async function workingTree(root: string): Promise<WorkingTree> {
  const listed = await gitFields(root, ['ls-files', '-z', '-t', '--cached', '--others', '--exclude-standard']);
  // A file in conflict is listed several times.
  const files = listed
    .map(pathIn)
    .sort()
    .filter((path, index, all) => path !== all[index - 1] && !path.endsWith(DRAFT_SUFFIX));
  const untracked = listed.filter((line) => line.startsWith(UNTRACKED_TAG)).map(pathIn);
  const realPath = realPathsIn(root);
  const readAbsent = absentFileReader(root);
  let ignored: Promise<string[]> | undefined;

  /** A link that came with someone else's commit must not make us read, and perhaps quote, a file elsewhere. */
  function locate(path: string): string {
    const absolute = resolvePath(root, path);
    if (isAbsolute(path) || isInside(root, realPath(absolute))) return absolute;
    const link = [...foldersAbove(path), path].find((step) => hasFile(files, step));
    if (link === undefined) return absolute;
    throw new PermsError(`${link} is a link that leads out of the repository`, 'replace it with the file itself');
  }

  function refuseEmptySubmodule(path: string): void {
    const isEmpty = (folder: string): boolean => diskKind(folder) === 'folder' && listDiskFolder(folder).length === 0;
    const folder = foldersAbove(path).find(
      (step) =>
        hasFile(files, step) && diskLink(resolvePath(root, step)) === undefined && isEmpty(resolvePath(root, step)),
    );
    if (folder === undefined) return;
    throw new PermsError(
      `the submodule ${folder} is not checked out, so its settings have no effect here`,
      'run `git submodule update --init`',
    );
  }

  return {
    root,
    files,
    untracked,
    kindOf: diskKind,
    realPath,
    async read(path) {
      const location = locate(path);
      const text = readDiskFile(location);
      if (text !== undefined) return text;
      const tracked = relativeInside(root, realPath(location)) ?? '';
      if (isSettingsPath(path)) refuseEmptySubmodule(tracked);
      return hasFile(files, tracked) ? readAbsent(tracked) : undefined;
    },
    async list(folder) {
      const names = listDiskFolder(locate(folder));
      return isSettingsPath(folder) ? [...new Set([...names, ...namesIn(files, folder)])].sort() : names;
    },
    ignored() {
      ignored ??= listIgnored(root);
      return ignored;
    },
  };
}
