// What `--fail-on` means, for the commands and for the GitHub Action.
import type { DiffResult, LintResult } from '../../model/api.d.ts';
import { PermsError } from '../../util/errors.ts';
import { listed } from '../../util/words.ts';

export const LINT_LEVELS = ['error', 'warning', 'info', 'never'] as const;
export type LintLevel = (typeof LINT_LEVELS)[number];

const DIFF_THRESHOLDS = ['widening', 'certain-widening', 'out-of-scope', 'never'];

export function lintFails({ findings }: LintResult, level: LintLevel): boolean {
  return (
    level !== 'never' && findings.some(({ severity }) => LINT_LEVELS.indexOf(severity) <= LINT_LEVELS.indexOf(level))
  );
}

export function diffThresholds(given: readonly string[], name: string): string[] {
  const thresholds = given.flatMap((each) => each.split(',')).map((threshold) => threshold.trim());
  const unknown = thresholds.find((threshold) => !DIFF_THRESHOLDS.includes(threshold));
  if (unknown !== undefined) throw new PermsError(`${name} takes ${listed(DIFF_THRESHOLDS, 'or')}, not "${unknown}"`);
  return thresholds;
}

export function diffFails({ summary }: DiffResult, thresholds: readonly string[]): boolean {
  const { widens, mayWiden, outOfScope } = summary;
  return (
    (thresholds.includes('widening') && widens + mayWiden > 0) ||
    (thresholds.includes('certain-widening') && widens > 0) ||
    (thresholds.includes('out-of-scope') && outOfScope > 0)
  );
}
