// A feature scope as part of the policy: the allows for the features and places that the agent is to work on.

import type { PathEntry, PathPattern, Policy } from '../model/policy.ts';
import { uniqueBy } from '../util/collections.ts';
import { editEntry } from './guards.ts';
import { editEntryFinder, filesMatching } from './lookup.ts';
import { ANY_FILE } from './scope.ts';

export interface ScopePart {
  readonly patterns: readonly PathPattern[];
  /** Such as "the feature tasklists". */
  readonly evidence: string;
}

/** One allow for each pattern that is not inside another's folder. The lock calls a feature scope `task`. */
export function featureEntries(parts: readonly ScopePart[]): PathEntry[] {
  const entries = parts.flatMap(({ patterns, evidence }) =>
    patterns.map((pattern) => editEntry('allow', 'task', pattern, evidence)),
  );
  const folders = new Set(entries.flatMap(({ pattern }) => (pattern.endsWith('/**') ? pattern.slice(0, -2) : [])));
  const isInFolder = (pattern: PathPattern): boolean =>
    [...pattern.matchAll(/\/(?!\*\*$)/g)].some(({ index }) => folders.has(pattern.slice(0, index + 1)));
  return uniqueBy(entries, ({ pattern }) => pattern).filter(({ pattern }) => !isInFolder(pattern));
}

/** Leaves out a pattern whose every file the baseline or a pin has decided, since its rule would do nothing. */
function undecided(features: readonly PathEntry[], fixed: readonly PathEntry[], files: readonly string[]): PathEntry[] {
  const [fixedFor, featureFor] = [editEntryFinder(fixed), editEntryFinder(features)];
  const inScope = files.filter(featureFor);
  return features.filter(({ pattern }) => {
    const matched = filesMatching(pattern, inScope);
    return matched.length > 0 ? matched.some((path) => !fixedFor(path)) : !fixedFor(pattern.replaceAll('*', ANY_FILE));
  });
}

/** With no coverage, the whole feature scope is allowed. With coverage, only its well-tested files are. */
export function withFeatureScope(policy: Policy, features: readonly PathEntry[], files: readonly string[]): Policy {
  return policy.scope
    ? { ...policy, scope: { ...policy.scope, features } }
    : { ...policy, paths: [...undecided(features, policy.paths, files), ...policy.paths] };
}
