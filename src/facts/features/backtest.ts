// What a feature's past commits show: whether they would have fitted a scope, and which other files they changed.
import type { Verdicts } from '../../model/policy.ts';
import { compareText, getOrCreate, groupBy } from '../../util/collections.ts';
import { routineKind } from '../file-kind.ts';
import type { Commit } from '../history.ts';

export interface Backtest {
  /** The commits that are mainly about the feature. */
  readonly commits: number;
  /** Those of them that changed only allowed files. */
  readonly fit: number;
  /** What the others changed outside the scope, the most frequent first. */
  readonly needed: readonly { readonly path: string; readonly commits: number }[];
}

const MOST_NEEDED = 15;

/** At least half of its files are the feature's. */
export function isMainlyAbout(commit: Commit, isOwn: (path: string) => boolean): boolean {
  if (!commit.files.some(isOwn)) return false;
  const files = significantFiles(commit);
  return files.length > 0 && 2 * files.filter(isOwn).length >= files.length;
}

/** `verdicts` has every file of today. One that is gone has no verdict, and so does not count against a commit. */
export function backtest(commits: readonly Commit[], own: ReadonlySet<string>, verdicts: Verdicts): Backtest {
  const outside = commits
    .filter((commit) => isMainlyAbout(commit, (path) => own.has(path)))
    .map(({ files }) => [...new Set(files)].filter((path) => (verdicts.get(path) ?? 'allow') !== 'allow'));
  const needed = [...groupBy(outside.flat(), (path) => path)]
    .map(([path, { length }]) => ({ path, commits: length }))
    .sort((a, b) => b.commits - a.commits || compareText(a.path, b.path));
  return {
    commits: outside.length,
    fit: outside.filter((paths) => paths.length === 0).length,
    needed: needed.slice(0, MOST_NEEDED),
  };
}

/** A commit of more files is a reformatting, an upgrade or a move, and says nothing of what belongs together. */
const BULK_FILES = 30;
/** A commit's weight halves with every this many later commits to the feature. */
const HALF_LIFE = 40;

interface CoChange {
  commits: number;
  /** The same commits, each counted by how much of it was the feature's and how recent it is. */
  weight: number;
}

/** Lockfiles and translations change with any work. */
export function isNoise(path: string): boolean {
  const kind = routineKind(path);
  return kind === 'lockfile' || kind === 'translation';
}

/** The files that tell what a commit was about: none for a bulk commit. */
export function significantFiles({ files }: Commit): string[] {
  const significant = [...new Set(files)].filter((path) => !isNoise(path));
  return significant.length > BULK_FILES ? [] : significant;
}

/** For each file outside the feature, the commits that changed it together with the feature's `own` files. */
export function coChanges(commits: readonly Commit[], own: ReadonlySet<string>): Map<string, CoChange> {
  const isOwn = (path: string): boolean => own.has(path);
  const changes = commits
    .filter(({ files }) => files.some(isOwn))
    .map(significantFiles)
    .filter((files) => files.some(isOwn));
  const byPath = new Map<string, CoChange>();
  for (const [age, files] of changes.entries()) {
    const others = files.filter((path) => !isOwn(path));
    const weight = (1 - others.length / files.length) * 0.5 ** (age / HALF_LIFE);
    for (const path of others) {
      const change = getOrCreate(byPath, path, () => ({ commits: 0, weight: 0 }));
      change.commits++;
      change.weight += weight;
    }
  }
  return byPath;
}
