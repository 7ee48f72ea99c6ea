import { about, asIfLoaded, decideLine, matchingRules, ownRules } from '../../agents/shared/linting.ts';
import type { Decision } from '../../model/agent.ts';
import { bash } from '../../model/call.ts';
import type { Check } from '../project.ts';

function outcomeOf({ verdict, isConfined }: Decision): string {
  if (verdict === 'allow') return isConfined ? 'runs in the sandbox' : 'runs with no prompt';
  return verdict === 'ask' ? 'gets a prompt' : 'is refused';
}

export const deadCommand: Check = {
  id: 'dead-command',
  stage: 'text',
  summary: 'a command pattern that cannot match what it was written for',
  async *run(written, linter, project) {
    if (!linter.commands) return;
    const session = asIfLoaded(written);
    for (const rule of ownRules(session).filter(linter.commands.isRule)) {
      const misreading = await linter.misreading?.(session, rule, project);
      if (!misreading) continue;
      const missed = misreading.commands.filter((line) => !matchingRules(decideLine(session, line)).includes(rule));
      const uncovered = missed.filter((line) => !misreading.isCovered(decideLine(session, line)));
      const isHarmless = uncovered.length === 0;
      const shown = isHarmless ? missed : uncovered;
      if (shown[0] === undefined || (misreading.isPartial && isHarmless)) continue;
      yield {
        ...about(rule),
        ...misreading.describe(shown, missed),
        severity: isHarmless ? 'info' : rule.verdict === 'allow' || misreading.isPartial ? 'warning' : 'error',
        label: `\`${shown[0]}\` ${outcomeOf(decideLine(session, shown[0]))}${isHarmless ? ' anyway' : ''}`,
        witness: bash(shown[0]),
      };
    }
  },
};
