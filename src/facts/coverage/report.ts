import type { Tally } from './tally.ts';

export type Format =
  | 'lcov'
  | 'istanbul-final'
  | 'istanbul-summary'
  | 'clover'
  | 'cobertura'
  | 'coveragepy-json'
  | 'go'
  | 'jacoco'
  | 'simplecov';

export interface ReportedFile {
  /** As the report spells it. One path may come more than once. */
  readonly path: string;
  readonly tally: Tally;
  /** The module that holds the file, in a report on several. */
  readonly module?: string | undefined;
}

export interface Report {
  readonly format: Format;
  readonly files: readonly ReportedFile[];
  /** Folders that relative paths start from. */
  readonly sources?: readonly string[];
  /** In milliseconds, where the report says. */
  readonly madeAt?: number | undefined;
  /** Clauses on parts of the report that were left out. */
  readonly notes?: readonly string[];
}

/** Test runs further apart than this, in milliseconds, may have seen different code and tests. */
export const SAME_ROUND = 60 * 60_000;

/** Tools write seconds or milliseconds under the same name. Reproducible builds write 0. */
export function timeOf(stamp: unknown): number | undefined {
  const value = Number(stamp);
  if (!Number.isFinite(value) || value <= 0) return undefined;
  return value < 1e11 ? value * 1000 : value;
}
