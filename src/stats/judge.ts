import type { Agent, Context, Decision } from '../core/agent.ts';
import type { Call, CallKind } from '../core/call.ts';
import { getOrCreate } from '../core/collections.ts';
import { PermsError } from '../core/errors.ts';
import type { Settings } from '../core/settings.ts';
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
