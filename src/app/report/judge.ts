import type { Agent, Decision } from '../../core/agent.ts';
import type { RuleJson } from '../../core/api.d.ts';
import type { Call } from '../../core/call.ts';
import { cachedFor, getOrCreate } from '../../core/collections.ts';
import type { Rule } from '../../core/settings.ts';
import type { Ruling } from '../../review/report/types.ts';
import type { Side } from '../../review/types.ts';
import { ruleJson } from '../rule-json.ts';
import type { Candidate } from '../test/types.ts';

/** One agent, with the team's settings on one side of a change. */
export interface Judge extends Candidate {
  decide(call: Call): Decision;
  describe(rule: Rule): RuleJson;
}

export function judgesOf(agents: readonly Agent[], { snapshot, context, lock }: Side): Promise<Judge[]> {
  return Promise.all(
    agents.map(async (agent): Promise<Judge> => {
      const settings = await agent.read(snapshot, context, ['project']);
      return {
        agent,
        settings,
        snapshot,
        context,
        decide: (call) => agent.decide(settings, call, context),
        describe: cachedFor((rule: Rule) => ruleJson(rule, lock?.entries ?? [])),
      };
    }),
  );
}

/** Keeps each distinct ruling once. `ask` gives each judge's, by its place in `rulings`. */
export function rulingTable(): { rulings: Ruling[]; ask(judges: readonly Judge[], call: Call): number[] } {
  const rulings: Ruling[] = [];
  const places = new Map<string, number>();
  const ask = (judges: readonly Judge[], call: Call): number[] =>
    judges.map(({ decide, describe }) => {
      const { verdict, certain, reason, isConfined, rule } = decide(call);
      const ruling = { verdict, certain, reason, isConfined, rule: rule && describe(rule) };
      return getOrCreate(places, JSON.stringify(ruling), () => rulings.push(ruling) - 1);
    });
  return { rulings, ask };
}
