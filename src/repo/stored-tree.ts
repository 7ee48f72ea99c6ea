// Snapshots of what git has stored: a commit, or the index. Files are read from git's objects, never from the disk.
import { realInside, type Snapshot } from '../model/snapshot.ts';
import { getOrCreate, lowerBound } from '../util/collections.ts';
import { PermsError } from '../util/errors.ts';
import { foldersAbove, resolvePath } from '../util/paths.ts';
import { followLinks, refuseOversize } from './disk.ts';
import { gitFields } from './git.ts';
import { gitBytes } from './git-process.ts';
import { hasFile, hasFolder, namesIn, sortedUnique } from './listing.ts';

const LINK_MODE = '120000';
const SUBMODULE_MODE = '160000';

interface StoredFile {
  readonly path: string;
  readonly id: string;
  readonly mode?: string;
}

interface StoredTree extends Snapshot {
  /** Those of the files that are symbolic links. */
  readonly links: readonly string[];
}

/**
 * Whether a path is one of the repository's settings files. Treating one as absent would hide its rules, so a snapshot
 * looks for these in submodules too, and throws if it cannot read one.
 */
export type SettingsTest = (path: string) => boolean;

/** What is about to be committed. */
export async function stagedTree(root: string, isSettingsPath: SettingsTest): Promise<Snapshot> {
  return storedTree(root, await gitFields(root, ['ls-files', '-z', '--stage']), isSettingsPath);
}

export async function commitTree(root: string, commit: string, isSettingsPath: SettingsTest): Promise<StoredTree> {
  const lines = await gitFields(root, ['ls-tree', '-z', '-r', '--full-tree', '--end-of-options', commit]);
  return storedTree(root, lines, isSettingsPath);
}

/** A line is `MODE TYPE ID\tPATH` from `ls-tree`, or `MODE ID STAGE\tPATH` from `ls-files`. */
function parseLine(line: string): StoredFile {
  const [, mode, id = '', path = ''] = /^(\d+) (?:blob |commit )?(\w+)[^\t]*\t(.*)/s.exec(line) ?? [];
  return { path, id, mode };
}

async function storedTree(root: string, lines: readonly string[], isSettingsPath: SettingsTest): Promise<StoredTree> {
  const listed = lines.map((line) => line.slice(line.indexOf('\t') + 1));
  const files = sortedUnique(listed);
  // A file in conflict is listed once for each stage, and the last counts.
  const byPath = files === listed ? undefined : new Map(listed.map((path, index) => [path, lines[index] as string]));
  const rows = byPath ? files.map((path) => byPath.get(path) as string) : lines;
  const storedAt = (path: string): StoredFile | undefined =>
    hasFile(files, path) ? parseLine(rows[lowerBound(files, path)] as string) : undefined;
  const texts = new Map<string, Promise<string | undefined>>();
  const textOf = (stored: StoredFile): Promise<string | undefined> =>
    getOrCreate(texts, stored.id, async () => (await readBlobs(root, [stored]))[0]);

  const linkFiles = rows.filter((line) => line.startsWith(LINK_MODE)).map(parseLine);
  const targets = await readBlobs(root, linkFiles);
  const links = new Map(linkFiles.map(({ path }, index) => [resolvePath(root, path), targets[index]]));
  const realPath = (path: string): string => (links.size === 0 ? path : followLinks(path, (step) => links.get(step)));
  const inside = (path: string): string | undefined => realInside({ root, realPath }, path);

  const submodules = new Map<string, Promise<Snapshot>>();
  /** For a settings file that lies in a submodule: that submodule's snapshot, and the path inside it. */
  async function inSubmodule(path: string): Promise<{ tree: Snapshot; path: string } | undefined> {
    if (!isSettingsPath(path)) return undefined;
    const real = inside(path) ?? '';
    const folder = [...foldersAbove(real), real].find((step) => storedAt(step)?.mode === SUBMODULE_MODE);
    if (folder === undefined) return undefined;
    const commit = storedAt(folder)?.id ?? '';
    const open = (): Promise<Snapshot> => commitTree(resolvePath(root, folder), commit, isSettingsPath);
    const tree = await getOrCreate(submodules, folder, open).catch(() => {
      throw new PermsError(
        `the submodule ${folder} holds settings, and its commit ${commit.slice(0, 7)} is not in this clone`,
        'run `git submodule update --init`, and fetch its history',
      );
    });
    return { tree, path: real.slice(folder.length + 1) };
  }

  return {
    root,
    files,
    links: linkFiles.map(({ path }) => path),
    realPath,
    kindOf(path) {
      const relative = inside(path);
      if (relative === undefined) return undefined;
      if (hasFolder(files, relative) || storedAt(relative)?.mode === SUBMODULE_MODE) return 'folder';
      return hasFile(files, relative) ? 'file' : undefined;
    },
    async read(path) {
      const nested = await inSubmodule(path);
      if (nested) return nested.tree.read(nested.path);
      const stored = storedAt(inside(path) ?? '');
      return stored && stored.mode !== SUBMODULE_MODE && stored.mode !== LINK_MODE ? textOf(stored) : undefined;
    },
    async list(folder) {
      const nested = await inSubmodule(folder);
      if (nested) return nested.tree.list(nested.path);
      const relative = inside(folder);
      return relative === undefined ? [] : namesIn(files, relative);
    },
    ignored: async () => [],
  };
}

/** Reads stored files with one git process. The size limit for one file applies to all of them together. */
export async function readBlobs(root: string, files: readonly StoredFile[]): Promise<string[]> {
  const [first] = files;
  if (!first) return [];
  const name = files.length === 1 ? first.path : `${first.path}, with ${files.length - 1} more,`;
  // Git prints a header line before each text and a line break after it, which do not count towards the limit.
  const overhead = files.length * `${first.id} missing ${Number.MAX_SAFE_INTEGER}\n\n`.length;
  const ids = files.map(({ id }) => `${id}\n`).join('');
  const output = await gitBytes(root, ['cat-file', '--batch'], ids, (bytes) => refuseOversize(name, bytes - overhead));
  let at = 0;
  return files.map(({ path }) => {
    const start = output.indexOf('\n', at) + 1;
    const size = /^\w+ blob (\d+)\n$/.exec(output.toString('latin1', at, start))?.[1];
    if (size === undefined)
      throw new PermsError(`this clone lacks the stored text of ${path}`, 'fetch it, or clone without --filter');
    refuseOversize(path, Number(size));
    at = start + Number(size) + 1;
    return output.toString('utf8', start, at - 1);
  });
}
