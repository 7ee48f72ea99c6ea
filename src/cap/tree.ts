// An approval freezes the whole repository, with what git ignores, since no reading of a script finds all that it loads.
import { createHash } from 'node:crypto';
import { lstatSync, readdirSync, readFileSync, readlinkSync, type Stats } from 'node:fs';
import { AGENTS } from '../agents/index.ts';
import { PROGRAM_EXTENSIONS } from '../catalog/file-kinds.ts';
import { agentOfFile } from '../model/manifest.ts';
import { words } from '../patterns/names.ts';
import { patternMatcher } from '../patterns/path-pattern.ts';
import { PermsError } from '../util/errors.ts';
import { extensionOf, joinPath, nameOf } from '../util/paths.ts';
import { digits } from '../util/words.ts';
import { changedFile } from './frozen.ts';
import type { Approval, Job } from './job.ts';

/** By path: a stamp that any write changes, then the content's hash, which tells a mere touch from a change. */
export type Tree = Readonly<Record<string, readonly [stamp: string, hash: string]>>;

const MOST_FILES = 500_000;
/** A larger file counts as changed once it is written at all. */
const LARGEST_HASHED = 4 * 2 ** 20;
/** Tools rewrite these all the time, and no command loads them. The command gets a Python cache of its own. */
const NEVER_LOADED = new Set(
  words('.git .perms .gitignore .DS_Store __pycache__ .pytest_cache .mypy_cache .ruff_cache'),
);
const LOADED_EXTENSIONS = new Set(
  words(
    'sh bash zsh ps1 bat cmd sql awk pl pm mk so dylib dll exe node wasm jar class pyc pth json jsonc toml yml yaml ini cfg conf xml properties',
  ),
);
const LOADED_NAMES = /^(\.env|\.\w*rc$|(gnu)?makefile$|justfile$|gemfile$|go\.(mod|work)$)/i;

/** Whether a program may find a file of this name by itself, as a module or as settings. */
function isLoadable(path: string): boolean {
  const [name, extension] = [nameOf(path), extensionOf(nameOf(path))];
  return PROGRAM_EXTENSIONS.has(extension) || LOADED_EXTENSIONS.has(extension) || LOADED_NAMES.test(name);
}

/** `unfrozen` are patterns from the root. A link is not followed. */
function scanTree(root: string, unfrozen: readonly string[]): Map<string, Stats> {
  const matchers = unfrozen.map(patternMatcher);
  const worktrees = AGENTS.map(({ manifest }) => manifest.worktreeFolder);
  const found = new Map<string, Stats>();
  const folders = [''];
  for (const folder of folders) {
    for (const name of readdirSync(`${root}/${folder}`)) {
      const path = joinPath(folder, name);
      if (NEVER_LOADED.has(name) || worktrees.includes(path) || matchers.some((matches) => matches(path))) continue;
      const stats = lstatSync(`${root}/${path}`, { throwIfNoEntry: false });
      if (stats?.isDirectory()) folders.push(path);
      else if (stats && !name.endsWith('.log') && (stats.isFile() || stats.isSymbolicLink())) found.set(path, stats);
    }
    if (found.size > MOST_FILES)
      throw new PermsError(
        `the repository has more than ${digits(MOST_FILES)} files to freeze`,
        'leave out a folder that the command does not use, with --unfreeze',
      );
  }
  // `perms init` rewrites these, and an approval often tells a person to run it.
  for (const path of found.keys()) if (/^\.|\/\.|^[^/]*$/.test(path) && agentOfFile(AGENTS, path)) found.delete(path);
  return found;
}

/** Nobody can set a file's `ctime` back. */
function stampOf({ size, ctimeMs, ino }: Stats): string {
  return `${size} ${ctimeMs} ${ino}`;
}

function hashOf(location: string, stats: Stats): string {
  if (stats.size > LARGEST_HASHED) return stampOf(stats);
  const content = stats.isSymbolicLink() ? `link ${readlinkSync(location)}` : readFileSync(location);
  return createHash('sha256').update(content).digest('base64url').slice(0, 24);
}

export function freezeTree(root: string, unfrozen: readonly string[]): Tree {
  const files = [...scanTree(root, unfrozen)];
  return Object.fromEntries(files.map(([path, stats]) => [path, [stampOf(stats), hashOf(`${root}/${path}`, stats)]]));
}

/** The frozen files that have changed, and those that a program could load and that are new or gone. */
function changesSince(root: string, frozen: Tree, now: ReadonlyMap<string, Stats>): string[] {
  const changed = Object.keys(frozen).filter((path) => !now.has(path) && isLoadable(path));
  for (const [path, stats] of now) {
    const [stamp, hash] = (Object.hasOwn(frozen, path) && frozen[path]) || [];
    const isChanged =
      stamp === undefined
        ? !isPlainData(path, stats)
        : stamp !== stampOf(stats) && hash !== hashOf(`${root}/${path}`, stats);
    if (isChanged) changed.push(path);
  }
  return changed;
}

function isPlainData(path: string, stats: Stats): boolean {
  const isProgram = (stats.mode & 0o111) !== 0 && extensionOf(nameOf(path)) === '';
  return stats.isFile() && !isProgram && !isLoadable(path);
}

/** Holds the files to an approval, before each target. */
export class FileWatch {
  private readonly job: Job;
  private readonly approval: Approval;
  private readonly frozen: Tree | undefined;
  /** The approved list may change only where it is the one that this run has checked. */
  private readonly list: string | undefined;
  private last: ReadonlyMap<string, Stats> = new Map();

  constructor(job: Job, approval: Approval, list: string | undefined) {
    this.job = job;
    this.approval = approval;
    this.frozen = approval.tree && job.tree(approval.tree.digest);
    this.list = list === approval.tree?.list ? list : undefined;
  }

  /** A file whose change ends the approval. `outputs` are those that the command itself has written. */
  changed(outputs: ReadonlySet<string>): string | undefined {
    const { root } = this.job;
    const { frozen: named, tree } = this.approval;
    const first = changedFile(root, named);
    if (first !== undefined || !tree) return first;
    if (!this.frozen) return "the job's files.json";
    this.last = scanTree(root, tree.unfrozen);
    return changesSince(root, this.frozen, this.last).find((path) => path !== this.list && !outputs.has(path));
  }

  /** The frozen data files that were written since the last check. If only the command ran, they are its output. */
  written(): string[] {
    return [...this.last].flatMap(([path, old]) => {
      if (path === this.list || !Object.hasOwn(this.frozen ?? {}, path) || !isPlainData(path, old)) return [];
      const stats = lstatSync(`${this.job.root}/${path}`, { throwIfNoEntry: false });
      return stats && stampOf(stats) === stampOf(old) ? [] : path;
    });
  }
}
