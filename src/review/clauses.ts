// Puts differences into words, such as "12 files under `src/` go from ask to allow; 3 are untested".

import { fileKinds } from '../facts/file-kind.ts';
import { isPathKind } from '../model/call.ts';
import type { CallDifference } from '../model/changes.ts';
import { isLooser } from '../model/verdict.ts';
import { gradeOf } from '../policy/grades.ts';
import { cachedFor } from '../util/collections.ts';
import { foldersAbove, isInside } from '../util/paths.ts';
import { codeSpan, count, digits, sample } from '../util/words.ts';
import { configOf, type Review } from './side.ts';

export function targetsOf(differences: readonly CallDifference[]): string[] {
  return [...new Set(differences.map(({ call }) => call.target))];
}

function filesNamed(paths: readonly string[]): string {
  const [first = ''] = paths;
  if (paths.length <= 2) return sample(paths.map(codeSpan));
  const folder = foldersAbove(first).findLast((each) => paths.every((path) => isInside(each, path)));
  return `${count(paths.length, 'file')}${folder ? ` under ${codeSpan(`${folder}/`)}` : ''}`;
}

function transition({ effect, before, after }: CallDifference, isPlural: boolean): string {
  // An uncertain verdict may really have been a deny, which is how a stricter one can be a widening.
  const from = isLooser(before.verdict, after.verdict) ? 'deny' : before.verdict;
  if (effect === 'may-widen') return `may go from ${from} to ${after.verdict}`;
  return `${isPlural ? 'go' : 'goes'} from ${before.certain ? '' : 'a possible '}${before.verdict} to ${after.verdict}`;
}

function pathClause(first: CallDifference, targets: readonly string[], untested: number | undefined): string {
  const files = filesNamed(targets);
  const { kind } = first.call;
  if (kind === 'script') {
    const can = { widens: 'can now', 'may-widen': 'may now', narrows: 'can no longer' }[first.effect];
    return `scripts ${can} write ${files}`;
  }
  if (kind !== 'edit' || !first.exists)
    return `${{ read: 'reading', write: 'creating' }[kind as string] ?? 'editing'} ${files} ${transition(first, false)}`;
  const share = targets.length === 1 ? 'it is' : `${digits(untested ?? 0)} ${untested === 1 ? 'is' : 'are'}`;
  return `${files} ${transition(first, targets.length > 1)}${untested ? `; ${share} untested` : ''}`;
}

const PIPED = /^(ls \| )?xargs (?!sh -c)(?=\S)/;

/** `compare` tries `xargs` in front of a command. It is an example of last resort, since nobody wrote a rule for it. */
export function isPiped(command: string): boolean {
  return PIPED.test(command);
}

function commandClause(first: CallDifference, targets: readonly string[]): string {
  const { before, after, effect, does } = first;
  const isPlural = targets.length > 1;
  const [s, is] = isPlural ? ['', 'are'] : ['s', 'is'];
  const phrases: Record<string, string> = {
    'ask allow': `no longer ask${s}`,
    'deny allow': `${is} no longer refused, and run${s} unasked`,
    'deny ask': `${is} no longer refused, but ask${s}`,
    'allow ask': `now ask${s}`,
    'allow deny': `${is} now refused`,
    'ask deny': `${is} now refused instead of asking`,
  };
  const names = targets.map((target) =>
    isPiped(target) ? `${codeSpan(target.replace(PIPED, ''))} with arguments from a pipe` : codeSpan(target),
  );
  if (does && effect !== 'narrows') names[0] += ` (${does})`;
  return `${sample(names, 2)} ${effect === 'may-widen' ? transition(first, isPlural) : phrases[`${before.verdict} ${after.verdict}`]}`;
}

/** One clause for differences that share their kind of call and their verdicts. */
export function clauseFor(differences: readonly [CallDifference, ...CallDifference[]], untested?: number): string {
  const [first] = differences;
  const { call, before, after, doubt } = first;
  if (doubt && before.verdict === after.verdict)
    return doubt.reason.includes(call.target) ? doubt.reason : `for ${codeSpan(call.target)}, ${doubt.reason}`;
  const targets = targetsOf(differences);
  const reason = isLooser(before.verdict, after.verdict) ? `before, ${before.reason}` : after.reason;
  const why = first.effect === 'may-widen' ? ` (${reason})` : '';
  if (isPathKind(call.kind)) return pathClause(first, targets, untested) + why;
  if (call.kind === 'fetch') return `fetching ${sample(targets.map(codeSpan), 2)} ${transition(first, false)}${why}`;
  return commandClause(first, targets) + why;
}

const kindsIn = cachedFor(fileKinds);

/** How many of the files are not well tested. The base's threshold applies, so that a change cannot lower the bar that it is measured by. */
export async function countUntested({ base, head }: Review, files: readonly string[]): Promise<number | undefined> {
  const coverage = head.lock?.coverage ?? base.lock?.coverage;
  if (!coverage) return undefined;
  const [{ thresholds }, kindOf] = await Promise.all([configOf(base), kindsIn(head.snapshot)]);
  return files.filter((path) => {
    const counts = coverage.get(path);
    return counts ? counts[1] > 0 && gradeOf(counts, thresholds) !== 'tested' : kindOf(path) === 'source';
  }).length;
}
