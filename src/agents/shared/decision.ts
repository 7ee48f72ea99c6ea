// Short ways to write a `Decision`.
import type { Decision } from '../../model/agent.ts';

export function allows(reason: string, rule?: Decision['rule']): Decision {
  return { verdict: 'allow', certain: true, reason, rule };
}

export function asks(reason: string, rule?: Decision['rule']): Decision {
  return { verdict: 'ask', certain: true, reason, rule };
}

export function denies(reason: string, rule?: Decision['rule']): Decision {
  return { verdict: 'deny', certain: true, reason, rule };
}

/** For a call whose verdict `perms` cannot know. It reports the loosest one, since unknown is never safe. */
export function mayAllow(reason: string, rule?: Decision['rule']): Decision {
  return { verdict: 'allow', certain: false, reason, rule };
}
