import type { PathPattern, Reason } from './policy.ts';

interface Written extends Reason {
  /** From the repository's root. */
  readonly file: string;
  /** The keys that lead to the list or the value in a JSON file, joined by dots. */
  readonly at: string;
}

export interface RuleEntry extends Written {
  readonly kind: 'rule';
  readonly text: string;
  /** What a pin would have to name to change this rule. */
  readonly edit?: PathPattern;
  readonly read?: PathPattern;
  /** It has to stand before the rules that people wrote, or it would weaken them. */
  readonly leads?: boolean;
}

/** A single value, which is set only where a person has set none. */
export interface KeyEntry extends Written {
  readonly kind: 'key';
  readonly value: string | boolean;
}

/** One thing that `init` writes into an agent's file, and remembers in the lock. */
export type Entry = RuleEntry | KeyEntry;

/** Equal for two entries that stand for the same thing in the same place. */
export function identityOf(entry: Entry): string {
  return [entry.file, entry.at, entry.kind, entry.kind === 'rule' ? entry.text : ''].join('\0');
}
