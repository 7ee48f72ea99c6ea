// An entry is one thing that `init` writes into an agent's file and records in the lock: a rule, a key or a block.

import { escapePattern, folderPattern } from '../patterns/path-pattern.ts';
import type { RuleJson } from './api.d.ts';
import type { PathPattern, Reason } from './policy.ts';
import { positionOf, type Rule } from './settings.ts';
import type { Verdict } from './verdict.ts';

interface EntryBase extends Reason {
  /** From the repository's root. */
  readonly file: string;
  /** The keys that lead to the list or the value in a JSON file, joined by dots. In other files, a block's name. */
  readonly at: string;
}

export interface RuleEntry extends EntryBase {
  readonly kind: 'rule';
  readonly text: string;
  /** Absent where it is the last key of `at`, as in `permissions.deny`. */
  readonly verdict?: Verdict | undefined;
  /** What a pin would have to name to change this rule. */
  readonly edit?: PathPattern;
  readonly read?: PathPattern;
  /** It has to come before the rules that people wrote, or it would weaken them. */
  readonly leads?: boolean;
}

/** A single value, which is set only where a person has set none. */
export interface KeyEntry extends EntryBase {
  readonly kind: 'key';
  readonly value: string | boolean;
}

/** Text between two markers. Each rule in it is an entry too, so that the lock has its evidence. */
export interface BlockEntry extends EntryBase {
  readonly kind: 'block';
  /** The lock keeps only the digest. */
  readonly text?: string | undefined;
  readonly digest?: string;
  /** It goes to the top of the file. */
  readonly leads?: boolean;
  /** It has to be directly under this line. */
  readonly under?: string;
}

export type Entry = RuleEntry | KeyEntry | BlockEntry;

export function verdictOf(entry: RuleEntry): Verdict {
  return entry.verdict ?? (entry.at.slice(entry.at.lastIndexOf('.') + 1) as Verdict);
}

/** A rule as the commands show it, with the lock's evidence if `init` wrote it. */
export function ruleJson(rule: Rule, entries: readonly Entry[]): RuleJson {
  const entry = entryOfRule(rule, entries);
  const written = { text: rule.text, verdict: rule.verdict, file: rule.file.path, line: positionOf(rule).line };
  if (!entry) return written;
  const { origin, evidence, source } = entry;
  return { ...written, origin, evidence, ...(source && { source }) };
}

export function entryOfRule(rule: Rule, entries: readonly Entry[]): Entry | undefined {
  return entries.find(
    (entry) =>
      entry.kind === 'rule' &&
      entry.text === rule.text &&
      entry.file === rule.file.path &&
      verdictOf(entry) === rule.verdict,
  );
}

/** The entry that sets the agent's starting mode. */
export function isMode(entry: Entry): entry is KeyEntry {
  return entry.kind === 'key' && entry.origin === 'mode';
}

/** A key that matches an entry across runs, even if its value or evidence has changed. */
export function identityOf(entry: Entry): string {
  return [entry.file, entry.at, entry.kind, entry.kind === 'rule' ? entry.text : ''].join('\0');
}

/**
 * A rule for an ignored path, such as `dist/`, is kept where the path is missing, so that every clone gets the same
 * rules. Such entries are recognised by how their evidence ends, so these words are part of the lock's format.
 */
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
