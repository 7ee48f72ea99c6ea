import { about, asIfLoaded, decideLine, matchingRules, ownRules, withReplaced } from '../../agents/shared/linting.ts';
import type { Decision } from '../../model/agent.ts';
import { bash } from '../../model/call.ts';
import type { Linter, Project } from '../../model/lint.ts';
import type { Session } from '../../model/session.ts';
import type { Check } from '../project.ts';

function outcomeOf({ verdict, isConfined }: Decision): string {
  if (verdict === 'allow') return isConfined ? 'runs in the sandbox' : 'runs with no prompt';
  return verdict === 'ask' ? 'gets a prompt' : 'is refused';
}

/** Whether a replacement has a second mistake, which the first one hid. */
async function isStillDead(
  fixed: Session,
  texts: readonly string[],
  linter: Linter,
  project: Project,
): Promise<boolean> {
  for (const rule of ownRules(fixed).filter((each) => texts.includes(each.text) && linter.commands?.isRule(each))) {
    const lines = (await linter.misreading?.(fixed, rule, project))?.commands ?? [];
    if (lines.some((line) => !matchingRules(decideLine(fixed, line)).includes(rule))) return true;
  }
  return false;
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
      const described = misreading.describe(shown, missed);
      const { replacement } = described;
      const isFutile =
        replacement && (await isStillDead(withReplaced(session, rule, replacement), replacement, linter, project));
      yield {
        ...about(rule),
        ...described,
        ...(isFutile && { replacement: undefined, help: 'write one rule for each command, in its plainest form' }),
        severity: isHarmless ? 'info' : rule.verdict === 'allow' || misreading.isPartial ? 'warning' : 'error',
        label: `\`${shown[0]}\` ${outcomeOf(decideLine(session, shown[0]))}${isHarmless ? ' anyway' : ''}`,
        witness: bash(shown[0]),
      };
    }
  },
};
