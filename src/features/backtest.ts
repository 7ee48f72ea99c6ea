// Replays a feature's past commits against a scope.
import type { Verdict } from '../core/verdict.ts';
import { routineKind } from '../repo/file-kind.ts';
import type { Commit } from '../repo/history.ts';

export interface Backtest {
  /** The commits that are mainly about the feature. */
  readonly commits: number;
  /** Those of them that changed only allowed files. */
  readonly fit: number;
  /** What the others changed outside the scope, the most frequent first. */
  readonly needed: readonly { readonly path: string; readonly commits: number }[];
}

/** A commit of more files is a reformatting, an upgrade or a move, and says nothing of what belongs together. */
export const BULK_FILES = 30;
const MOST_NEEDED = 15;

/** Lockfiles and translations change with any work. */
export function isNoise(path: string): boolean {
  const kind = routineKind(path);
  return kind === 'lockfile' || kind === 'translation';
}

/** The files that tell what a commit was about: none for a bulk commit. */
export function tellingFiles({ files }: Commit): string[] {
  const telling = [...new Set(files)].filter((path) => !isNoise(path));
  return telling.length > BULK_FILES ? [] : telling;
}

export function isMainlyAbout(commit: Commit, isOwn: (path: string) => boolean): boolean {
  if (!commit.files.some(isOwn)) return false;
  const files = tellingFiles(commit);
  return files.length > 0 && 2 * files.filter(isOwn).length >= files.length;
}

/** `verdicts` has every file of today. One that is gone has no verdict, and so does not count against a commit. */
export function backtest(
  commits: readonly Commit[],
  own: ReadonlySet<string>,
  verdicts: ReadonlyMap<string, Verdict>,
): Backtest {
  const outside = commits
    .filter((commit) => isMainlyAbout(commit, (path) => own.has(path)))
    .map(({ files }) => [...new Set(files)].filter((path) => (verdicts.get(path) ?? 'allow') !== 'allow'));
  const counts = new Map<string, number>();
  for (const path of outside.flat()) counts.set(path, (counts.get(path) ?? 0) + 1);
  const needed = [...counts]
    .map(([path, commits]) => ({ path, commits }))
    .sort((a, b) => b.commits - a.commits || (a.path < b.path ? -1 : 1));
  return {
    commits: outside.length,
    fit: outside.filter((paths) => paths.length === 0).length,
    needed: needed.slice(0, MOST_NEEDED),
  };
}
