// Puts differences into words.
import { isPathKind } from '../../model/call.ts';
import { foldersAbove, isInside } from '../../util/paths.ts';
import { codeSpan, count, digits, sample } from '../../util/words.ts';
import type { Shown } from './pair.ts';

export function targetsOf(shown: readonly Shown[]): string[] {
  return [...new Set(shown.map(({ call }) => call.target))];
}

function filesNamed(paths: readonly string[]): string {
  const [first = ''] = paths;
  if (paths.length <= 2) return sample(paths.map(codeSpan));
  const folder = foldersAbove(first).findLast((each) => paths.every((path) => isInside(each, path)));
  return `${count(paths.length, 'file')}${folder ? ` under ${codeSpan(`${folder}/`)}` : ''}`;
}

function move({ effect, before, after }: Shown, isPlural: boolean): string {
  if (effect === 'may-widen') return `may go from ${before.verdict} to ${after.verdict}`;
  return `${isPlural ? 'go' : 'goes'} from ${before.certain ? '' : 'a possible '}${before.verdict} to ${after.verdict}`;
}

function pathClause(first: Shown, targets: readonly string[], untested: number | undefined): string {
  const files = filesNamed(targets);
  const { kind } = first.call;
  if (kind === 'script') {
    const can = { widens: 'can now', 'may-widen': 'may now', narrows: 'can no longer' }[first.effect];
    return `scripts ${can} write ${files}`;
  }
  if (kind !== 'edit' || !first.exists)
    return `${{ read: 'reading', write: 'creating' }[kind as string] ?? 'editing'} ${files} ${move(first, false)}`;
  const share = targets.length === 1 ? 'it is' : `${digits(untested ?? 0)} ${untested === 1 ? 'is' : 'are'}`;
  return `${files} ${move(first, targets.length > 1)}${untested ? `; ${share} untested` : ''}`;
}

function commandClause(first: Shown, targets: readonly string[]): string {
  const { before, after, effect, does } = first;
  const isPlural = targets.length > 1;
  const [s, is] = isPlural ? ['', 'are'] : ['s', 'is'];
  const plainly: Record<string, string> = {
    'ask allow': `no longer ask${s}`,
    'deny allow': `${is} no longer refused, and run${s} unasked`,
    'deny ask': `${is} no longer refused, but ask${s}`,
    'allow ask': `now ask${s}`,
    'allow deny': `${is} now refused`,
    'ask deny': `${is} now refused instead of asking`,
  };
  const names = targets.map(codeSpan);
  if (does && effect !== 'narrows') names[0] += ` (${does})`;
  return `${sample(names, 2)} ${effect === 'may-widen' ? move(first, isPlural) : plainly[`${before.verdict} ${after.verdict}`]}`;
}

/** One clause for differences that share their kind of call and their verdicts. */
export function clauseFor(shown: readonly [Shown, ...Shown[]], untested?: number): string {
  const [first] = shown;
  const { call, before, after, doubt } = first;
  if (doubt && before.verdict === after.verdict)
    return doubt.reason.includes(call.target) ? doubt.reason : `for ${codeSpan(call.target)}, ${doubt.reason}`;
  const targets = targetsOf(shown);
  const why = first.effect === 'may-widen' ? ` (${after.reason})` : '';
  if (isPathKind(call.kind)) return pathClause(first, targets, untested) + why;
  if (call.kind === 'fetch') return `fetching ${sample(targets.map(codeSpan), 2)} ${move(first, false)}${why}`;
  return commandClause(first, targets) + why;
}
