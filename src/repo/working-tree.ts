import type { Snapshot } from '../model/snapshot.ts';
import { PermsError } from '../util/errors.ts';
import {
  DRAFT_SUFFIX,
  foldersAbove,
  isAbsolute,
  isInside,
  joinPath,
  relativeInside,
  resolvePath,
} from '../util/paths.ts';
import { diskKind, diskLink, listDiskFolder, readDiskFile, realPathsIn } from './disk.ts';
import { git, gitFields, isIgnoredByGit } from './git.ts';
import { hasFile, hasFolder, namesIn, sortedOnce } from './listing.ts';
import { isSettingsPath, stagedTree } from './stored-tree.ts';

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

/** Reads a tracked file that is not on the disk: from the index if a sparse checkout left it out, else as deleted. */
export function absentFileReader(root: string): (path: string) => Promise<string | undefined> {
  let tagged: Promise<Set<string>> | undefined;
  let staged: Promise<Snapshot> | undefined;
  return async (path) => {
    tagged ??= gitFields(root, ['ls-files', '-z', '-t']).then((lines) => new Set(lines));
    if (!(await tagged).has(`S ${path}`)) return undefined;
    if (isSettingsPath(path)) {
      throw new PermsError(
        `this sparse checkout leaves out ${path}, so it has no effect here`,
        `run \`git sparse-checkout add ${path.split('/')[0]}\``,
      );
    }
    staged ??= stagedTree(root);
    return (await staged).read(path);
  };
}

/** The working tree as a teammate has it: without what git ignores. Listing all of that would take a second walk. */
export function withoutIgnored(tree: Snapshot): Snapshot {
  const { root, files } = tree;
  function isListed(given: string): boolean {
    const path = relativeInside(root, resolvePath(root, given));
    if (path === undefined || isInside('.git', path) || hasFolder(files, path)) return true;
    // What lies in a linked folder or a submodule is listed as that one entry.
    return [path, ...foldersAbove(path)].some((step) => hasFile(files, step));
  }
  /** Git has the last word, since a disk that minds no letter case also finds a file under another spelling. */
  async function isIgnored(path: string): Promise<boolean> {
    if (isListed(path) || !tree.kindOf(resolvePath(root, path))) return false;
    const unlisted = [...foldersAbove(path), path].find((step) => !isListed(step)) ?? path;
    return (await isIgnoredByGit(root, unlisted)) || (unlisted !== path && (await isIgnoredByGit(root, path)));
  }
  return {
    root,
    files,
    realPath: tree.realPath,
    kindOf: (path) => (isListed(path) ? tree.kindOf(path) : undefined),
    read: async (path) => ((await isIgnored(path)) ? undefined : tree.read(path)),
    async list(folder) {
      const kept: string[] = [];
      if (await isIgnored(folder)) return kept;
      for (const name of await tree.list(folder)) if (!(await isIgnored(joinPath(folder, name)))) kept.push(name);
      return kept;
    },
    ignored: async () => [],
  };
}
