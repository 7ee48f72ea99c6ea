import { realInside, type Snapshot } from '../model/snapshot.ts';
import { getOrCreate, lowerBound } from '../util/collections.ts';
import { PermsError } from '../util/errors.ts';
import { foldersAbove, resolvePath } from '../util/paths.ts';
import { followLinks, refuseOversize } from './disk.ts';
import { gitBytes, gitFields } from './git.ts';
import { hasFile, hasFolder, namesIn, sortedOnce } from './listing.ts';

const LINK_MODE = '120000';
const SUBMODULE_MODE = '160000';

interface Stored extends StoredFile {
  readonly mode: string;
}

export interface StoredTree extends Snapshot {
  /** Those of the files that are symbolic links. */
  readonly links: readonly string[];
}

/** What is about to be committed. */
export async function stagedTree(root: string): Promise<Snapshot> {
  return storedTree(root, await gitFields(root, ['ls-files', '-z', '--stage']), 1);
}

export async function commitTree(root: string, commit: string): Promise<StoredTree> {
  return storedTree(root, await gitFields(root, ['ls-tree', '-z', '-r', '--full-tree', '--end-of-options', commit]), 2);
}

function submoduleTree(root: string, folder: string, commit: string): Promise<Snapshot> {
  return commitTree(resolvePath(root, folder), commit).catch(() => {
    throw new PermsError(
      `the submodule ${folder} holds settings, and its commit ${commit.slice(0, 7)} is not in this clone`,
      'run `git submodule update --init`, and fetch its history',
    );
  });
}

async function storedTree(root: string, lines: readonly string[], idColumn: number): Promise<StoredTree> {
  const pathIn = (line: string): string => line.slice(line.indexOf('\t') + 1);
  const storedIn = (line: string): Stored => {
    const columns = line.slice(0, line.indexOf('\t')).split(' ');
    return { path: pathIn(line), mode: columns[0] ?? '', id: columns[idColumn] ?? '' };
  };
  // Few of the lines are ever looked at, so only their paths are cut out here.
  const listed = lines.map(pathIn);
  const files = sortedOnce(listed);
  // Of a conflict, the last stage counts.
  const byPath = files === listed ? undefined : new Map(lines.map((line) => [pathIn(line), line]));
  const rows = byPath ? files.map((path) => byPath.get(path) as string) : lines;
  const storedAt = (path: string): Stored | undefined => {
    const index = lowerBound(files, path);
    return files[index] === path ? storedIn(rows[index] as string) : undefined;
  };
  const texts = new Map<string, Promise<string | undefined>>();
  const textOf = (stored: Stored): Promise<string | undefined> =>
    getOrCreate(texts, stored.id, async () => (await readBlobs(root, [stored]))[0]);

  const linkFiles = rows.filter((line) => line.startsWith(LINK_MODE)).map(storedIn);
  const targets = await readBlobs(root, linkFiles);
  const links = new Map(linkFiles.map(({ path }, index) => [resolvePath(root, path), targets[index]]));
  const realPath = (path: string): string => (links.size === 0 ? path : followLinks(path, (step) => links.get(step)));
  const inside = (path: string): string | undefined => realInside({ root, realPath }, path);

  const submodules = new Map<string, Promise<Snapshot>>();
  /** Settings that are shared through a submodule count as much as any. */
  async function inSubmodule(path: string): Promise<{ tree: Snapshot; path: string } | undefined> {
    if (!isSettingsPath(path)) return undefined;
    const real = inside(path) ?? '';
    const folder = [...foldersAbove(real), real].find((step) => storedAt(step)?.mode === SUBMODULE_MODE);
    if (folder === undefined) return undefined;
    const tree = await getOrCreate(submodules, folder, () => submoduleTree(root, folder, storedAt(folder)?.id ?? ''));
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
      const held = await inSubmodule(path);
      if (held) return held.tree.read(held.path);
      const stored = storedAt(inside(path) ?? '');
      return stored && stored.mode !== SUBMODULE_MODE && stored.mode !== LINK_MODE ? textOf(stored) : undefined;
    },
    async list(folder) {
      const held = await inSubmodule(folder);
      if (held) return held.tree.list(held.path);
      const relative = inside(folder);
      return relative === undefined ? [] : namesIn(files, relative);
    },
    ignored: async () => [],
  };
}

export interface StoredFile {
  readonly path: string;
  readonly id: string;
}

/** The texts of stored files, from one git process. Together they may be as large as one file. */
export async function readBlobs(root: string, files: readonly StoredFile[]): Promise<string[]> {
  const [first] = files;
  if (!first) return [];
  const name = files.length === 1 ? first.path : `${first.path}, with ${files.length - 1} more,`;
  // Each text stands between a line with its size and a line break.
  const mostFraming = files.length * `${first.id} missing ${Number.MAX_SAFE_INTEGER}\n\n`.length;
  const ids = files.map(({ id }) => `${id}\n`).join('');
  const output = await gitBytes(root, ['cat-file', '--batch'], ids, (bytes) =>
    refuseOversize(name, bytes - mostFraming),
  );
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
/** The root's own settings. To take one of these for absent would hide rules, or write over them. */
export function isSettingsPath(path: string): boolean {
  return /^\.(claude\/settings\.json$|codex\/(config\.toml$|hooks\.json$|rules(\/|$))|perms\/)/.test(path);
}
