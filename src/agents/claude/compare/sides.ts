import type { Direction } from '../../../model/comparison.ts';
import { isLooser, VERDICTS, type Verdict } from '../../../model/verdict.ts';
import { type Automaton, isPlainlyWithin } from '../../../patterns/automaton.ts';
import type { Glob } from '../../../patterns/glob.ts';
import { cachedFor } from '../../../util/collections.ts';
import type { ClaudeRule } from '../rule.ts';

/** A rule with all that it matches. Without shapes, that cannot be reasoned about. */
export interface Reach {
  readonly rule: ClaudeRule;
  /** Equal where two rules are known to match the same. */
  readonly key: string;
  readonly shapes: readonly Automaton[] | undefined;
  /** A path rule's pattern from the disk's root, before any exception. */
  readonly glob?: Glob | undefined;
}

/** The rules of one of the two settings that bear on one kind of call. */
export type Side = Readonly<Record<Verdict, readonly Reach[]>>;

/** A rule that only one side has. Any difference between two sides lies within such a rule. */
export interface Change {
  readonly reach: Reach;
  readonly verdict: Verdict;
  readonly direction: Direction;
  readonly other: Side;
  /** Where the rule changes nothing: its own side has a stricter rule, or the other side has its equal. */
  readonly masked: readonly Automaton[];
}

export function sideOf(reachesOf: (verdict: Verdict) => readonly Reach[]): Side {
  return { allow: reachesOf('allow'), ask: reachesOf('ask'), deny: reachesOf('deny') };
}

export const shapesOf = cachedFor((reaches: readonly Reach[]): Automaton[] => {
  const all: Automaton[] = [];
  for (const { shapes } of reaches) if (shapes) all.push(...shapes);
  return all;
});

export function changesBetween(before: Side, after: Side): Change[] {
  return [...onlyIn(before, after, false), ...onlyIn(after, before, true)];
}

function onlyIn(own: Side, other: Side, isAdded: boolean): Change[] {
  const changes: Change[] = [];
  for (const verdict of VERDICTS) {
    if (own[verdict].length === 0) continue;
    const shared = new Set(other[verdict].map(({ key }) => key));
    const changed = own[verdict].filter(({ key }) => !shared.has(key));
    if (changed.length === 0) continue;
    const stricter = VERDICTS.filter((each) => isLooser(verdict, each));
    const equals = verdict === 'allow' ? [verdict] : [verdict, ...stricter];
    const masks = [...equals.map((each) => other[each]), ...stricter.map((each) => own[each])];
    const masked = shapesOf(([] as Reach[]).concat(...masks));
    const direction: Direction = isAdded === (verdict === 'allow') ? 'looser' : 'stricter';
    for (const reach of changed) changes.push({ reach, verdict, direction, other, masked });
  }
  return changes;
}

/** Whether the change is seen to change nothing, with no search. */
export function isPlainlyMasked({ reach, masked }: Change): boolean {
  return reach.shapes?.every((shape) => isPlainlyWithin(shape, masked)) ?? false;
}

/** What tells apart the calls, within a changed rule, that the other side decides differently. */
export function splitFor({ verdict, other }: Change): Automaton[][] {
  return VERDICTS.filter((each) => each !== verdict).map((each) => shapesOf(other[each]));
}
