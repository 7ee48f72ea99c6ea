// A task is the features and places that the agent is to work on.

import type { PathEntry, PathPattern, Policy, PolicyScope } from '../model/policy.ts';
import { uniqueBy } from '../util/collections.ts';
import { editEntry } from './always-denied.ts';
import { editEntryFinder, filesMatching } from './lookup.ts';

export interface TaskPart {
  readonly patterns: readonly PathPattern[];
  /** Such as "the feature tasklists". */
  readonly evidence: string;
}

/** A name that no pattern singles out, which stands for any file that a folder may get. */
const ANY_FILE = '\0';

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

function narrowed(wider: PolicyScope, task: readonly PathEntry[]): PolicyScope {
  const taskFor = editEntryFinder(task);
  return {
    wishes: wider.wishes.map((wish) => {
      // A file that a pin allows has no other verdict of its own.
      const isPinned = (wish.worth.ask ?? 0) < 0;
      return isPinned || taskFor(wish.path) ? wish : { ...wish, worth: { ...wish.worth, allow: undefined } };
    }),
    shortcuts: [],
    reasonFor(verdict, files) {
      const reason = wider.reasonFor(verdict, files);
      const part = verdict === 'allow' && taskFor(files[0] ?? '');
      return part ? { ...reason, evidence: `${part.reason.evidence}; ${reason.evidence}` } : reason;
    },
    narrowing: { wider, isWithin: (path, isFolder) => taskFor(isFolder ? `${path}/${ANY_FILE}` : path) !== undefined },
  };
}

/** On its own a task is allowed whole. With coverage, only what is in both. */
export function withTask(policy: Policy, task: readonly PathEntry[], files: readonly string[]): Policy {
  return policy.scope
    ? { ...policy, scope: narrowed(policy.scope, task) }
    : { ...policy, paths: [...stillOpen(task, policy.paths, files), ...policy.paths] };
}
