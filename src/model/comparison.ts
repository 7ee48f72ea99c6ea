// Helpers for an agent's `compare`. A difference between two settings is proven by a witness: a call that they decide
// differently. A difference that can be neither proven nor ruled out is a doubt.
import { GAVE_UP } from '../patterns/regions.ts';
import { uniqueBy } from '../util/collections.ts';
import type { Comparison, Decision, Doubt, Witness } from './agent.ts';
import type { Call } from './call.ts';
import type { Rule } from './settings.ts';
import { isLooser } from './verdict.ts';

export type Direction = 'looser' | 'stricter';

export function directionOf({ before, after }: Pick<Witness, 'before' | 'after'>): Direction | undefined {
  if (before.verdict === after.verdict) return undefined;
  return isLooser(after.verdict, before.verdict) ? 'looser' : 'stricter';
}

/**
 * Whether two decisions could differ in this direction. The real verdict behind an uncertain one may be any stricter.
 */
export function mayDiffer(before: Decision, after: Decision, direction: Direction): boolean {
  const [from, to] = direction === 'looser' ? [before, after] : [after, before];
  return isLooser(to.verdict, from.certain ? from.verdict : 'deny') && before.reason !== after.reason;
}

export function isSame({ witnesses, doubts }: Comparison): boolean {
  return witnesses.length === 0 && doubts.length === 0;
}

/** Unknown is never treated as safe. */
export function mayLoosen({ witnesses, doubts }: Comparison): boolean {
  return witnesses.some((witness) => directionOf(witness) === 'looser') || doubts.some((doubt) => doubt.mayLoosen);
}

/** One search for a witness. */
interface WitnessSearch {
  readonly direction: Direction;
  /** The added or removed rule that the search is about. */
  readonly rule?: Rule;
  /** The calls to try, the most natural first. */
  readonly calls: Iterable<Call | typeof GAVE_UP>;
  /** Called if no call is a witness. It returns the reason why there may still be a difference, if there is one. */
  readonly gap?: () => string | undefined;
  /** The call to show with that reason. */
  readonly suspect?: Call | undefined;
}

/** Gathers what an agent's `compare` finds. Only `decide` can make a call a witness. */
export class ComparisonBuilder {
  private readonly witnesses: Witness[] = [];
  private readonly doubts: Doubt[] = [];
  private readonly settled = { looser: new Set<Rule | undefined>(), stricter: new Set<Rule | undefined>() };
  private readonly decideBoth: (call: Call) => readonly [Decision, Decision];

  constructor(decideBoth: (call: Call) => readonly [Decision, Decision]) {
    this.decideBoth = decideBoth;
  }

  /** Records the first call that differs in `direction` as a witness, or else any doubt that remains. */
  inquire({ direction, rule, calls, gap, suspect }: WitnessSearch): void {
    let doubt: string | undefined;
    let doubted = suspect;
    for (const call of calls) {
      if (call === GAVE_UP) {
        doubt = 'the patterns are too intricate to compare';
        continue;
      }
      const [before, after] = this.decideBoth(call);
      if (!before.certain || !after.certain) {
        if (doubt === undefined && mayDiffer(before, after, direction))
          [doubt, doubted] = [(after.certain ? before : after).reason, call];
      } else if (directionOf({ before, after }) === direction) {
        this.witnesses.push({ call, before, after });
        this.settled[direction].add(rule);
        return;
      }
    }
    doubt ??= gap?.();
    if (doubt !== undefined) this.doubt({ reason: doubt, rule, call: doubted, mayLoosen: direction === 'looser' });
  }

  /** Looks for a witness in each direction, where these calls cover every case. */
  probe(calls: readonly Call[]): void {
    for (const direction of ['looser', 'stricter'] as const) this.inquire({ direction, calls });
  }

  doubt(doubt: Doubt): void {
    this.doubts.push(doubt);
    this.settled[doubt.mayLoosen ? 'looser' : 'stricter'].add(doubt.rule);
  }

  /** Whether a rule already has a witness or a doubt in this direction. `undefined` means a setting. */
  has(rule: Rule | undefined, direction: Direction): boolean {
    return this.settled[direction].has(rule);
  }

  build(): Comparison {
    return { witnesses: uniqueBy(this.witnesses, ({ call }) => `${call.kind} ${call.target}`), doubts: this.doubts };
  }
}
