import { CATEGORIES } from '../../catalog/risky-commands.ts';
import type { CommandEntry, Policy } from '../../model/policy.ts';
import type { Config } from '../../project/config.ts';
import { commandLine } from '../../shell/word.ts';
import type { GatesSummary } from './types.ts';

export function gatesSummary({ commands }: Policy, { gates = {} }: Config): GatesSummary {
  const lines = (isWanted: (entry: CommandEntry) => boolean): string[] => [
    ...new Set(commands.filter((entry) => !entry.isSpelling && isWanted(entry)).map(({ words }) => commandLine(words))),
  ];
  return {
    categories: CATEGORIES.map((category) => ({
      category,
      setting: gates[category] ?? 'ask',
      commands: lines((entry) => entry.category === category),
    })),
    checks: lines(({ reason }) => reason.origin === 'check'),
    daily: lines(({ reason }) => reason.origin === 'daily'),
  };
}
