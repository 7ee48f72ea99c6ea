// An entry for a path that git ignores outlives the path, so that a clone which lacks it gets the same rules.

import { escapePattern, folderPattern } from '../patterns/path-pattern.ts';
import type { Entry, RuleEntry } from './entry.ts';
import type { PathPattern } from './policy.ts';

/** A lock tells such entries by how their evidence ends, so these words are part of its format. */
export const IGNORED_EVIDENCE = {
  outOfScope: 'outside the scope, and ignored by git',
  denied: ', and git ignores it',
} as const;

export function seenIgnored(previous: readonly Entry[], kind: keyof typeof IGNORED_EVIDENCE): RuleEntry[] {
  return previous
    .filter((entry) => entry.kind === 'rule')
    .filter(({ evidence }) => evidence.endsWith(IGNORED_EVIDENCE[kind]));
}

/** What git ignores now, and what an earlier run kept out of the scope for that reason. */
export function ignoredPatterns(ignored: readonly string[], previous: readonly Entry[]): PathPattern[] {
  const seen = seenIgnored(previous, 'outOfScope').flatMap(({ edit }) => edit ?? []);
  const present = ignored.map((path) => (path.endsWith('/') ? folderPattern(path.slice(0, -1)) : escapePattern(path)));
  return [...new Set([...seen, ...present])].sort();
}
