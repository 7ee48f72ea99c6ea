// Every question that `perms` asks about settings is a call, such as an edit of `src/a.ts`.
import type { Wildcard } from '../patterns/wildcard.ts';
import type { CallJson } from './api.d.ts';
import type { Rule } from './settings.ts';

export type { CallJson };

const PATH_KINDS = ['edit', 'write', 'read', 'script'] as const;
export const CALL_KINDS = [...PATH_KINDS, 'bash', 'fetch', 'tool'] as const satisfies CallKind[];
export type PathKind = (typeof PATH_KINDS)[number];
export type CallKind = keyof CallJson;

/**
 * Something that an agent might do. `edit` changes a file, `write` creates one, and `script` asks whether a
 * program that is already running could write it. A path is absolute, or counts from the repository's root.
 */
export interface Call {
  readonly kind: CallKind;
  readonly target: string;
}

export function callToJson(call: Call): CallJson {
  return { [call.kind]: call.target };
}

export function isPathKind(kind: CallKind): kind is PathKind {
  return (PATH_KINDS as readonly CallKind[]).includes(kind);
}

export function bash(target: string): Call {
  return { kind: 'bash', target };
}

/** The name given to a file that does not exist yet. */
export const NEW_FILE = 'new-file.txt';

/** Calls that a rule is written about, whether or not it really matches them. The most natural comes first. */
export interface RuleExamples {
  readonly rule: Rule;
  /** Empty where no call can be made from the rule. */
  readonly calls: readonly Call[];
  /** The rule exempts paths from other rules, as the deny `Read(!.env.example)` does. */
  readonly isException?: boolean;
  /** For a command rule, the lines that it matches. It is a function since few callers need them. */
  commandForms?(): readonly Wildcard[];
}
