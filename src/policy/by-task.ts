// A task is the features and places that the agent is to work on.

import type { PathEntry, PathPattern, Policy } from '../model/policy.ts';
import { uniqueBy } from '../util/collections.ts';
import { editEntry } from './guards.ts';
import { editEntryFinder, filesMatching } from './lookup.ts';
import { ANY_FILE } from './scope.ts';

export interface TaskPart {
  readonly patterns: readonly PathPattern[];
  /** Such as "the feature tasklists". */
  readonly evidence: string;
}

export function taskEntries(parts: readonly TaskPart[]): PathEntry[] {
  const entries = parts.flatMap(({ patterns, evidence }) =>
    patterns.map((pattern) => editEntry('allow', 'task', pattern, evidence)),
  );
  const folders = new Set(entries.flatMap(({ pattern }) => (pattern.endsWith('/**') ? pattern.slice(0, -2) : [])));
  const isInFolder = (pattern: PathPattern): boolean =>
    [...pattern.matchAll(/\/(?!\*\*$)/g)].some(({ index }) => folders.has(pattern.slice(0, index + 1)));
  return uniqueBy(entries, ({ pattern }) => pattern).filter(({ pattern }) => !isInFolder(pattern));
}

/** Leaves out a pattern whose every file the baseline or a pin has decided, since its rule would do nothing. */
function stillOpen(task: readonly PathEntry[], fixed: readonly PathEntry[], files: readonly string[]): PathEntry[] {
  const [fixedFor, taskFor] = [editEntryFinder(fixed), editEntryFinder(task)];
  const inTask = files.filter(taskFor);
  return task.filter(({ pattern }) => {
    const matched = filesMatching(pattern, inTask);
    return matched.length > 0 ? matched.some((path) => !fixedFor(path)) : !fixedFor(pattern.replaceAll('*', ANY_FILE));
  });
}

/** On its own a task is allowed whole. With coverage, only what is in both. */
export function withTask(policy: Policy, task: readonly PathEntry[], files: readonly string[]): Policy {
  return policy.scope
    ? { ...policy, scope: { ...policy.scope, features: task } }
    : { ...policy, paths: [...stillOpen(task, policy.paths, files), ...policy.paths] };
}
