// Turns the policy into entries for Codex's config.toml and rules file, and lists what those cannot express.
import type { Compiled, Target } from '../../../model/agent.ts';
import type { Policy } from '../../../model/policy.ts';
import type { CodexSettings } from '../settings/index.ts';
import { compileCommands } from './commands.ts';
import { compileProfile } from './profile.ts';
import { compileToolGates } from './tools.ts';

export function compile(policy: Policy, target: Target<CodexSettings>, budget: number): Compiled {
  const profile = compileProfile(policy, target, budget);
  const parts = [profile, compileCommands(policy.commands, target.kept), compileToolGates(policy.tools, target.kept)];
  return {
    ...profile,
    entries: parts.flatMap(({ entries }) => entries),
    losses: parts.flatMap(({ losses }) => losses),
  };
}
