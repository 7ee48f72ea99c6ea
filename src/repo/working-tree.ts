import type { Snapshot } from '../model/snapshot.ts';
import { PermsError } from '../util/errors.ts';
import { DRAFT_SUFFIX, foldersAbove, isAbsolute, isInside, relativeInside, resolvePath } from '../util/paths.ts';
import { diskKind, diskLink, listDiskFolder, readDiskFile } from './disk.ts';
import { git, gitFields } from './git.ts';
import { hasFile, namesIn, sortedOnce } from './listing.ts';
import { realPathsIn } from './real-paths.ts';
import { isSettingsPath } from './settings-path.ts';
import { absentFileReader } from './sparse.ts';

export interface WorkingTree extends Snapshot {
  /** Those of the files that git does not track. */
  readonly untracked: readonly string[];
}

/** Git lists the untracked files first, and a letter for its state before each file. */
async function listFiles(root: string): Promise<Pick<WorkingTree, 'files' | 'untracked'>> {
  const output = await git(root, ['ls-files', '-z', '-t', '--cached', '--others', '--exclude-standard']);
  const listed = `\0${output}- `.split(/\0. /).slice(1, -1);
  const amount = `\0${output}`.match(/\0\? /g)?.length ?? 0;
  // A nested repository is listed with a slash, and a file in conflict several times.
  const untracked = listed.slice(0, amount).map((path) => path.replace(/\/$/, ''));
  const files = sortedOnce(untracked.concat(listed.slice(amount)));
  const hasDraft = output.includes(`${DRAFT_SUFFIX}\0`);
  return { files: hasDraft ? files.filter((path) => !path.endsWith(DRAFT_SUFFIX)) : files, untracked };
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
  const { files, untracked } = await listFiles(root);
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
