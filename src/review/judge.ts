import type { Agent, Decision } from '../model/agent.ts';
import type { Call } from '../model/call.ts';
import { type Entry, entryOfRule } from '../model/entry.ts';
import type { Rule, Scope, Settings } from '../model/settings.ts';
import { cachedFor } from '../util/collections.ts';
import type { Side } from './types.ts';

/** For files without those that git ignores. A personal file that is left among them reaches the whole team. */
export const TEAM_SCOPES: readonly Scope[] = ['project', 'local'];

/** One agent, with the team's settings on one side of a change. */
export interface Judge extends Side {
  readonly agent: Agent;
  readonly settings: Settings;
  decide(call: Call): Decision;
  /** The lock's entry for a generated rule. */
  entryOf(rule: Rule | undefined): Entry | undefined;
}

export function judgesOf(agents: readonly Agent[], { snapshot, context, lock }: Side): Promise<Judge[]> {
  const entryOf = cachedFor((rule: Rule) => entryOfRule(rule, lock?.entries ?? []));
  return Promise.all(
    agents.map(async (agent): Promise<Judge> => {
      const settings = await agent.read(snapshot, context, TEAM_SCOPES);
      return {
        snapshot,
        context,
        lock,
        agent,
        settings,
        decide: (call) => agent.decide(settings, call, context),
        entryOf: (rule) => rule && entryOf(rule),
      };
    }),
  );
}
