// Replays a feature's past commits against a scope.

import type { Verdicts } from '../../model/policy.ts';
import { compareText } from '../../util/collections.ts';
import type { Commit } from '../history.ts';
import { tellingFiles } from './co-change.ts';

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
  const files = tellingFiles(commit);
  return files.length > 0 && 2 * files.filter(isOwn).length >= files.length;
}

/** `verdicts` has every file of today. One that is gone has no verdict, and so does not count against a commit. */
export function backtest(commits: readonly Commit[], own: ReadonlySet<string>, verdicts: Verdicts): Backtest {
  const outside = commits
    .filter((commit) => isMainlyAbout(commit, (path) => own.has(path)))
    .map(({ files }) => [...new Set(files)].filter((path) => (verdicts.get(path) ?? 'allow') !== 'allow'));
  const counts = new Map<string, number>();
  for (const path of outside.flat()) counts.set(path, (counts.get(path) ?? 0) + 1);
  const needed = [...counts]
    .map(([path, commits]) => ({ path, commits }))
    .sort((a, b) => b.commits - a.commits || compareText(a.path, b.path));
  return {
    commits: outside.length,
    fit: outside.filter((paths) => paths.length === 0).length,
    needed: needed.slice(0, MOST_NEEDED),
  };
}
