import { cachedFor } from '../../../core/collections.ts';
import type { Direction } from '../../../core/comparison.ts';
import type { Shape } from '../../../core/shape.ts';
import { isLooser, VERDICTS, type Verdict } from '../../../core/verdict.ts';
import type { ClaudeRule } from '../rule.ts';

/** A rule with all that it matches. Without shapes, that cannot be reasoned about. */
export interface Reach {
  readonly rule: ClaudeRule;
  /** Equal where two rules are known to match the same. */
  readonly key: string;
  readonly shapes: readonly Shape[] | undefined;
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
  readonly masked: readonly Shape[];
}

export function sideOf(reachesOf: (verdict: Verdict) => readonly Reach[]): Side {
  return { allow: reachesOf('allow'), ask: reachesOf('ask'), deny: reachesOf('deny') };
}

export const shapesOf = cachedFor((reaches: readonly Reach[]): Shape[] =>
  reaches.flatMap(({ shapes }) => shapes ?? []),
);

export function changesBetween(before: Side, after: Side): Change[] {
  return [false, true].flatMap((isAdded) =>
    VERDICTS.flatMap((verdict) => {
      const [own, other] = isAdded ? [after, before] : [before, after];
      const shared = new Set(other[verdict].map(({ key }) => key));
      const changed = own[verdict].filter(({ key }) => !shared.has(key));
      if (changed.length === 0) return [];
      const stricter = VERDICTS.filter((each) => isLooser(verdict, each));
      const equals = verdict === 'allow' ? [verdict] : [verdict, ...stricter];
      const masked = shapesOf([...equals.flatMap((each) => other[each]), ...stricter.flatMap((each) => own[each])]);
      const direction: Direction = isAdded === (verdict === 'allow') ? 'looser' : 'stricter';
      return changed.map((reach) => ({ reach, verdict, direction, other, masked }));
    }),
  );
}

/** What tells apart the calls, within a changed rule, that the other side decides differently. */
export function splitFor({ verdict, other }: Change): Shape[][] {
  return VERDICTS.filter((each) => each !== verdict).map((each) => shapesOf(other[each]));
}
