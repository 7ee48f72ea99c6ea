// The snapshot of the files on disk: those that git tracks, and those that it does not ignore.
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
import { gitFields, isIgnoredByGit } from './git.ts';
import { hasFile, hasFolder, namesIn, sortedUnique } from './listing.ts';
import { type SettingsTest, stagedTree } from './stored-tree.ts';

interface WorkingTree extends Snapshot {
  /** Those of the files that git does not track. */
  readonly untracked: readonly string[];
}

async function listFiles(root: string): Promise<Pick<WorkingTree, 'files' | 'untracked'> & { sparse: Set<string> }> {
  // Each path follows a tag and a space: `?` if it is untracked, `S` if a sparse checkout leaves it out.
  const lines = await gitFields(root, ['ls-files', '-z', '-t', '--cached', '--others', '--exclude-standard']);
  const [files, untracked, sparse] = [[] as string[], [] as string[], new Set<string>()];
  for (const line of lines) {
    // A nested repository is listed with a final slash, and a file in conflict several times.
    const path = line.slice(2, line.endsWith('/') ? -1 : undefined);
    if (!path.endsWith(DRAFT_SUFFIX)) files.push(path);
    if (line[0] === '?') untracked.push(path);
    else if (line[0] === 'S') sparse.add(path);
  }
  return { files: sortedUnique(files), untracked, sparse };
}

function listIgnored(root: string): Promise<string[]> {
  return gitFields(root, ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory']);
}

/** Quicker for a caller that will ask what git ignores, since git's two walks through the folders run at once. */
export async function workingTreeWithIgnored(root: string, isSettingsPath: SettingsTest): Promise<WorkingTree> {
  const [tree, ignored] = await Promise.all([workingTree(root, isSettingsPath), listIgnored(root)]);
  return { ...tree, ignored: async () => ignored };
}

/** A tracked file that is not on the disk, as in a sparse checkout, is still listed. */
export async function workingTree(root: string, isSettingsPath: SettingsTest = () => false): Promise<WorkingTree> {
  const { files, untracked, sparse } = await listFiles(root);
  const realPath = realPathsIn(root);
  let staged: Promise<Snapshot> | undefined;
  let ignored: Promise<string[]> | undefined;

  /** Refuses a tracked link that leads outside: a pull request could use one to make us read and quote any file. */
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
      if (!sparse.has(tracked)) return undefined;
      if (isSettingsPath(tracked)) {
        throw new PermsError(
          `this sparse checkout leaves out ${tracked}, so it has no effect here`,
          `run \`git sparse-checkout add ${tracked.split('/')[0]}\``,
        );
      }
      staged ??= stagedTree(root, isSettingsPath);
      return (await staged).read(tracked);
    },
    async list(folder) {
      const names = listDiskFolder(locate(folder));
      return isSettingsPath(folder) ? sortedUnique([...names, ...namesIn(files, folder)]) : names;
    },
    ignored() {
      ignored ??= listIgnored(root);
      return ignored;
    },
  };
}

/** The working tree as a teammate has it: without what git ignores. Git is asked only about the paths that are read. */
export function withoutIgnored(tree: Snapshot): Snapshot {
  const { root, files } = tree;
  function isListed(given: string): boolean {
    const path = relativeInside(root, resolvePath(root, given));
    if (path === undefined || isInside('.git', path) || hasFolder(files, path)) return true;
    // What lies in a linked folder or a submodule is listed as that one entry.
    return [path, ...foldersAbove(path)].some((step) => hasFile(files, step));
  }
  /** An unlisted file may not be ignored: a case-insensitive disk also finds a listed one under another spelling. */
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
