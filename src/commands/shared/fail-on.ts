// What `--fail-on` means, for the commands and for the GitHub Action.
import type { DiffResult, LintResult } from '../../model/api.d.ts';
import { PermsError } from '../../util/errors.ts';
import { listed } from '../../util/words.ts';

export const LINT_LEVELS = ['error', 'warning', 'info', 'never'] as const;
export type LintLevel = (typeof LINT_LEVELS)[number];

const DIFF_GATES = ['widening', 'out-of-scope', 'never'];

export function lintFails({ findings }: LintResult, level: LintLevel): boolean {
  return (
    level !== 'never' && findings.some(({ severity }) => LINT_LEVELS.indexOf(severity) <= LINT_LEVELS.indexOf(level))
  );
}

export function diffGates(given: readonly string[], name: string): string[] {
  const gates = given.flatMap((each) => each.split(',')).map((gate) => gate.trim());
  const unknown = gates.find((gate) => !DIFF_GATES.includes(gate));
  if (unknown !== undefined) throw new PermsError(`${name} takes ${listed(DIFF_GATES, 'or')}, not "${unknown}"`);
  return gates;
}

export function diffFails({ summary }: DiffResult, gates: readonly string[]): boolean {
  const { widens, mayWiden, outOfScope } = summary;
  return (gates.includes('widening') && widens + mayWiden > 0) || (gates.includes('out-of-scope') && outOfScope > 0);
}
