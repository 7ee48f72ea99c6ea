import type { Reason } from './policy.ts';

interface Written extends Reason {
  /** From the repository's root. */
  readonly file: string;
  /** The keys that lead to the list or the value in a JSON file, joined by dots. */
  readonly at: string;
}

export interface RuleEntry extends Written {
  readonly kind: 'rule';
  readonly text: string;
}

/** A single value, which is set only where a person has set none. */
export interface KeyEntry extends Written {
  readonly kind: 'key';
  readonly value: string | boolean;
}

/** One thing that `init` writes into an agent's file, and remembers in the lock. */
export type Entry = RuleEntry | KeyEntry;
