import type { Lock } from '../../project/lock.ts';
import { mergeEntries } from '../../project/merge.ts';
import { withChanges } from '../../repo/overlay.ts';
import type { Workspace } from '../workspace.ts';
// Holds the generated command rules against the policy, and sums the gates up.

import { CATEGORIES } from '../../catalog/risky-commands.ts';
import { type Agent, type Context, withoutPrompts } from '../../core/agent.ts';
import { groupBy } from '../../core/collections.ts';
import { PermsError } from '../../core/errors.ts';
import type { Policy } from '../../core/policy.ts';
import type { Scope, Settings } from '../../core/settings.ts';
import { isLooser } from '../../core/verdict.ts';
import type { Config } from '../../project/config.ts';
import { commandLine } from '../../repo/scripts/runner.ts';
import type { GatesSummary } from './types.ts';

/** Whether a rule that a person wrote asks about a command line, or denies it. */
export async function heldByPeople(
  { snapshot, context }: Workspace,
  lock: Lock,
  agents: readonly Agent[],
  isLocal: boolean,
): Promise<(line: string) => boolean> {
  const withoutOurs = withChanges(snapshot, (await mergeEntries(snapshot, lock, [], true)).texts);
  const scopes: Scope[] = isLocal ? ['project', 'local'] : ['project'];
  const kept = await Promise.all(
    agents.map(async (agent) => ({ agent, settings: await agent.read(withoutOurs, context, scopes) })),
  );
  const ruled = kept.filter(({ settings }) => settings.rules.length > 0);
  return (target) =>
    ruled.some(({ agent, settings }) => {
      const { rule } = agent.decide(settings, { kind: 'bash', target }, withoutPrompts(context));
      return rule !== undefined && rule.verdict !== 'allow';
    });
}

/** Each gate has to hold in every spelling, with and without arguments, even where prompts are skipped. */
export function verifyGates(agent: Agent, { commands = [] }: Policy, settings: Settings, context: Context): void {
  for (const { words, verdict: wanted } of commands.filter(({ verdict }) => verdict !== 'allow')) {
    for (const target of [words, [...words, 'x']].map(commandLine)) {
      const { verdict } = agent.decide(settings, { kind: 'bash', target }, withoutPrompts(context));
      if (!isLooser(verdict, wanted)) continue;
      throw new PermsError(
        `the rules for ${agent.title} would ${verdict} \`${target}\`, against the policy, so nothing was written`,
        'this is a fault in perms: please report it, with that command',
      );
    }
  }
}

export function gatesSummary({ commands = [] }: Policy, { gates = {} }: Config): GatesSummary {
  const main = commands.filter(({ isSpelling }) => !isSpelling);
  const byCategory = groupBy(main, ({ category }) => category);
  return {
    categories: CATEGORIES.map((category) => ({
      category,
      setting: gates[category] ?? 'ask',
      commands: (byCategory.get(category) ?? []).map(({ words }) => commandLine(words)),
    })),
    checks: main
      .filter(({ reason, words }) => reason.origin === 'check' && words.at(-1) !== '--')
      .map(({ words }) => commandLine(words)),
  };
}
