// The keys that decide whether a broken boundary is noticed: tests and lint.
import { CALL_KINDS } from '../../model/call.ts';
import { isLooser, stricter, VERDICTS, type Verdict } from '../../model/verdict.ts';
import type { Config, LintException, TestConfig } from '../../project/config.ts';
import { groupBy } from '../../util/collections.ts';
import { codeSpan } from '../../util/words.ts';
import { direction, type Shift } from './shift.ts';

const SEVERITIES = ['off', 'info', 'warning', 'error'];

function callOf(test: TestConfig): string {
  return CALL_KINDS.flatMap((kind) => (test[kind] === undefined ? [] : `${kind} ${codeSpan(test[kind])}`)).join(', ');
}

function loosestOf({ expect }: TestConfig): Verdict {
  return VERDICTS.find((verdict) => [expect].flat().includes(verdict)) ?? 'allow';
}

function covers(test: TestConfig, other: TestConfig): boolean {
  const agentOf = ({ agent, mode }: TestConfig): string | undefined => (mode && mode !== 'all' ? 'claude' : agent);
  return (agentOf(test) ?? agentOf(other)) === agentOf(other) && (test.mode === other.mode || test.mode === 'all');
}

function* testShifts({ tests: old = [] }: Config, { tests: now = [] }: Config): Generator<Shift> {
  const byCall = groupBy(now, callOf);
  for (const [index, test] of old.entries()) {
    const same = byCall.get(callOf(test)) ?? [];
    const covering = same.filter((other) => covers(other, test));
    const [was, is] = [loosestOf(test), covering.map(loosestOf).reduce(stricter, 'allow')];
    if (!isLooser(is, was)) continue;
    const fate =
      covering.length > 0
        ? `now accepts ${is}`
        : same.length > 0
          ? 'no longer runs for the same agents and modes'
          : 'is removed';
    const successor = covering[0] ?? same[0];
    yield {
      effect: 'widens',
      at: ['tests', successor ? now.indexOf(successor) : index],
      isGone: !successor,
      summary: `The test that ${callOf(test)} gets ${was} ${fate}`,
    };
  }
}

function includes(wide: LintException, { check, file, rule }: LintException): boolean {
  return wide.check === check && (wide.file ?? file) === file && (wide.rule ?? rule) === rule;
}

function* lintShifts({ lint: old = {} }: Config, { lint: now = {} }: Config): Generator<Shift> {
  const byCheck = groupBy(old.exceptions ?? [], ({ check }) => check);
  for (const [index, exception] of (now.exceptions ?? []).entries()) {
    const { check, file, rule, reason } = exception;
    if (byCheck.get(check)?.some((known) => includes(known, exception))) continue;
    const where = `${rule ? ` for ${codeSpan(rule)}` : ''}${file ? ` in ${codeSpan(file)}` : ''}` || ' everywhere';
    const summary = `Lint now accepts ${codeSpan(check)}${where}, because ${codeSpan(reason)}`;
    yield { effect: 'widens', at: ['lint', 'exceptions', index], summary };
  }
  const [before, after] = [new Map(Object.entries(old.severity ?? {})), new Map(Object.entries(now.severity ?? {}))];
  for (const check of new Set([...before.keys(), ...after.keys()])) {
    const [was, is] = [before.get(check), after.get(check)];
    if (was === is) continue;
    // A check's own severity varies by finding, so it is taken at its worst on each side.
    const isLower = SEVERITIES.indexOf(is ?? 'info') < SEVERITIES.indexOf(was ?? 'error');
    const isSure = (was !== undefined && is !== undefined) || is === 'off' || is === 'info';
    yield {
      effect: isLower && !isSure ? 'may-widen' : direction(isLower),
      at: ['lint', 'severity', check],
      summary: `The check ${codeSpan(check)} goes from ${was ?? 'its own severity'} to ${is ?? 'its own severity'}`,
    };
  }
}

export function* alarmShifts(old: Config, now: Config): Generator<Shift> {
  yield* testShifts(old, now);
  yield* lintShifts(old, now);
}
