// Finds the files that changed during a turn, whatever changed them, by comparing with what git showed at its start.
import { createHash } from 'node:crypto';
import { lstatSync, readFileSync, readlinkSync } from 'node:fs';
import { git, resolveCommit, unfilteredFields } from '../repo/git.ts';
import { gitBytes } from '../repo/git-process.ts';
import { foldersAbove } from '../util/paths.ts';
import type { Run } from './run.ts';

interface Turn {
  readonly time: number;
  readonly head: string | undefined;
  /** Every commit that existed is behind one of these. */
  readonly tips: readonly string[];
  /** What was uncommitted, each with its digest. */
  readonly dirty: readonly (readonly [path: string, digest: string])[];
}

export interface ChangedPath {
  readonly path: string;
  /** `clean` can be undone by git. `dirty` had someone's changes before the turn. */
  readonly was: 'clean' | 'dirty' | 'committed';
}

/** A larger file goes by its time, and so does every file beyond this many. */
const MOST_HASHED = { bytes: 2 ** 20, files: 2000 };
/** File times come from a coarser clock than `Date.now`. */
const CLOCK_SLACK_MS = 20;

function statOf(location: string): ReturnType<typeof lstatSync> {
  try {
    return lstatSync(location);
  } catch {
    return undefined;
  }
}

function digestOf(root: string, path: string, isByTime = false): string {
  const location = `${root}/${path}`;
  const stats = statOf(location);
  if (!stats || stats.isDirectory()) return 'none';
  if (stats.isSymbolicLink()) return `link ${readlinkSync(location)}`;
  if (isByTime || !stats.isFile() || stats.size > MOST_HASHED.bytes) return `time ${stats.size} ${stats.mtimeMs}`;
  return `hash ${Number(stats.mode) & 0o100} ${createHash('sha1').update(readFileSync(location)).digest('hex')}`;
}

async function uncommitted(root: string): Promise<{ path: string; isUntracked: boolean }[]> {
  const status = ['--no-optional-locks', 'status', '--porcelain', '-z', '--untracked-files=all', '--no-renames'];
  const fields = await unfilteredFields(root, [...status, '--ignore-submodules=dirty']);
  // A path that ends in a slash is another repository or worktree.
  return fields
    .filter((field) => !field.endsWith('/'))
    .map((field) => ({ path: field.slice(3), isUntracked: field[0] === '?' }));
}

export async function beginTurn(run: Run): Promise<void> {
  const { root } = run;
  const time = Date.now();
  const [head, tips, files] = await Promise.all([
    resolveCommit(root, 'HEAD'),
    git(root, ['rev-parse', '--branches', '--remotes']),
    uncommitted(root),
  ]);
  const dirty = files.map(({ path }, index) => [path, digestOf(root, path, index > MOST_HASHED.files)] as const);
  run.save('turn', {
    time,
    head,
    tips: [...(tips.match(/\w+/g) ?? []), ...(head ? [head] : [])],
    dirty,
  } satisfies Turn);
}

/** Switching branch or pulling changes files too, but brings only commits that are older than the turn. */
async function committedIn({ time, tips }: Turn, root: string, head: string): Promise<string[]> {
  const log = [
    'log',
    '--stdin',
    `--since=@${Math.floor(time / 1000)} +0000`,
    '--no-merges',
    '--no-renames',
    '--no-show-signature',
    '--name-only',
    '--format=',
    '-z',
  ];
  const revisions = [head, ...tips.map((tip) => `^${tip}`)].join('\n');
  return (await gitBytes(root, log, `${revisions}\n`)).toString().split('\0').filter(Boolean);
}

export async function changedInTurn(run: Run): Promise<ChangedPath[]> {
  const { root } = run;
  const turn = run.load<Turn>('turn');
  if (!turn) return [];
  const [head, files] = await Promise.all([resolveCommit(root, 'HEAD'), uncommitted(root)]);
  const isMoved = head !== undefined && head !== turn.head;
  const committed = new Set(isMoved ? await committedIn(turn, root, head) : []);
  const differing =
    isMoved && turn.head
      ? new Set(
          await unfilteredFields(root, [
            '--no-optional-locks',
            'diff',
            '--name-only',
            '--no-renames',
            '-z',
            turn.head,
            '--',
          ]),
        )
      : undefined;
  const untracked = new Set(files.flatMap(({ path, isUntracked }) => (isUntracked ? path : [])));
  const before = new Map([
    ...turn.dirty,
    ...run
      .notes('kept')
      .flatMap(([, key, digest]) =>
        key.startsWith(`${turn.time} `) ? [[key.slice(key.indexOf(' ') + 1), String(digest)] as const] : [],
      ),
  ]);
  return [...new Set([...files.map(({ path }) => path), ...committed, ...before.keys()])]
    .sort()
    .flatMap((path): ChangedPath[] => {
      const digest = before.get(path);
      if (digest !== undefined)
        return digestOf(root, path, digest.startsWith('time')) === digest ? [] : [{ path, was: 'dirty' }];
      const isChanged = !differing || differing.has(path) || untracked.has(path);
      return isChanged ? [{ path, was: committed.has(path) ? 'committed' : 'clean' }] : [];
    });
}

/** A person approved a call at this time, so what has changed since is theirs. `only` limits that to an edit's files. */
export async function keepChangesSince(run: Run, time: number, only?: readonly string[]): Promise<void> {
  const { root } = run;
  // A deleted file leaves its time on the nearest folder that remains.
  const changedAt = (path: string): number =>
    Number(
      [path, ...foldersAbove(path).reverse(), '.'].map((each) => statOf(`${root}/${each}`)).find(Boolean)?.ctimeMs,
    );
  const paths =
    only ??
    (await changedInTurn(run)).map(({ path }) => path).filter((path) => changedAt(path) >= time - CLOCK_SLACK_MS);
  const turn = run.load<Turn>('turn');
  for (const path of paths) run.note('kept', `${turn?.time} ${path}`, digestOf(root, path));
}
