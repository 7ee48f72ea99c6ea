import type { Call } from '../../model/call.ts';
import type { Rule } from '../../model/settings.ts';
import type { Judge } from '../../review/judge.ts';
import type { Ruling } from '../../review/report/types.ts';
import { cachedFor, getOrCreate } from '../../util/collections.ts';
import { ruleJson } from '../shared/decisions.ts';

/** Keeps each distinct ruling once. `ask` gives each judge's, by its place in `rulings`. */
export function rulingTable(): { rulings: Ruling[]; ask(judges: readonly Judge[], call: Call): number[] } {
  const rulings: Ruling[] = [];
  const places = new Map<string, number>();
  const describerOf = cachedFor(({ lock }: Judge) => cachedFor((rule: Rule) => ruleJson(rule, lock?.entries ?? [])));
  const ask = (judges: readonly Judge[], call: Call): number[] =>
    judges.map((judge) => {
      const { verdict, certain, reason, isConfined, rule } = judge.decide(call);
      const ruling = { verdict, certain, reason, isConfined, rule: rule && describerOf(judge)(rule) };
      return getOrCreate(places, JSON.stringify(ruling), () => rulings.push(ruling) - 1);
    });
  return { rulings, ask };
}
