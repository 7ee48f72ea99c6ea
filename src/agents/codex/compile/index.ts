import type { Compiled, Target } from '../../../core/agent.ts';
import type { Policy } from '../../../core/policy.ts';
import type { CodexSettings } from '../settings.ts';
import { compileProfile } from './profile.ts';

export function compile(policy: Policy, target: Target<CodexSettings>, budget: number): Compiled {
  return compileProfile(policy, target, budget);
}
