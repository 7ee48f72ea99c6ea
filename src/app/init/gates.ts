import { CATEGORIES } from '../../catalog/risky-commands.ts';
import { groupBy } from '../../core/collections.ts';
import type { Policy } from '../../core/policy.ts';
import type { Config } from '../../project/config.ts';
import { commandLine } from '../../shell/word.ts';
import type { GatesSummary } from './types.ts';

export function gatesSummary({ commands }: Policy, { gates = {} }: Config): GatesSummary {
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
