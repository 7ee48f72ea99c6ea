import type { Compiled, Target } from '../../../core/agent.ts';
import type { Policy } from '../../../core/policy.ts';
import type { Settings } from '../../../core/settings.ts';
import { compileProfile } from './profile.ts';

export function compile(policy: Policy, target: Target<Settings>, budget: number): Compiled {
  return compileProfile(policy, target, budget);
}
