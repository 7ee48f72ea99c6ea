import type { Agent, Context, Decision } from '../model/agent.ts';
import type { Call, CallKind } from '../model/call.ts';
import type { Settings } from '../model/settings.ts';
import { getOrCreate } from '../util/collections.ts';
import { PermsError } from '../util/errors.ts';
import { remember } from './remember.ts';

/** One agent under today's rules. */
export interface Judge {
  readonly agent: Agent;
  readonly settings: Settings;
  decide(call: Call): Decision;
}

export function judgeOf(agent: Agent, settings: Settings, context: Context): Judge {
  const decide = (call: Call): Decision => {
    try {
      return agent.decide(settings, call, context);
    } catch (error) {
      // One call past a limit must not cost the whole count.
      if (error instanceof PermsError) return { verdict: 'allow', certain: false, reason: error.message };
      throw error;
    }
  };
  const byKind = new Map<CallKind, (target: string) => Decision>();
  return {
    agent,
    settings,
    decide: ({ kind, target }) =>
      getOrCreate(byKind, kind, () => remember((each) => decide({ kind, target: each })))(target),
  };
}
