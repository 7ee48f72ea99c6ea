import type {
  DiffOptions,
  DiffResult,
  ExplainOptions,
  ExplainResult,
  LintOptions,
  LintResult,
} from '../src/model/api.js';

export type * from '../src/model/api.js';

/** Finds rules that do not do what they say, as `perms lint` does. */
export function lint(options?: LintOptions): Promise<LintResult>;

/** Says what each agent may do with each call, and why, as `perms explain` does. */
export function explain(options: ExplainOptions): Promise<ExplainResult>;

/** Says what a change lets the agents do, as `perms diff` does. */
export function diff(options?: DiffOptions): Promise<DiffResult>;
