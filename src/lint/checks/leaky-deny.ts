import { about, decideLine, isGenerated, matchingRules, ownRules } from '../../agents/shared/linting.ts';
import { bash } from '../../model/call.ts';
import type { CommandSyntax, Leak, Project } from '../../model/lint.ts';
import type { Session } from '../../model/session.ts';
import type { Rule } from '../../model/settings.ts';
import { groupBy } from '../../util/collections.ts';
import { sample } from '../../util/words.ts';
import type { Check } from '../project.ts';
import { routeOf } from './broad-allow.ts';

function leakOf(session: Session, commands: CommandSyntax, rule: Rule): Leak | undefined {
  for (const { gated, others } of commands.spellings(session, rule)) {
    const command = others.find((line) => {
      const { verdict, certain, isConfined } = decideLine(session, line);
      return verdict === 'allow' && certain && !isConfined;
    });
    if (command === undefined || !matchingRules(decideLine(session, gated)).includes(rule)) continue;
    return { rule, gated, command, decision: decideLine(session, command) };
  }
  return undefined;
}

/** After `init --sandbox` any script may run in the sandbox, so getting past a generated ask rule gains nothing. */
function isLeftToSandbox(project: Project, { rule, decision }: Leak): boolean {
  return rule.verdict === 'ask' && decision.isAutoAllowed === true && isGenerated(project, rule);
}

export const leakyDeny: Check = {
  id: 'leaky-deny',
  stage: 'effect',
  summary: 'a deny or ask rule that an ordinary other spelling gets past',
  explanation:
    'A command rule matches text, so it misses an option before the subcommand, flags in another order, an alias or a package runner. That is reported where an allow rule or the mode then runs the command unasked, once for each such cause.',
  *run(session, linter, project) {
    const { commands } = linter;
    // A rule that allows everything is one broad allow, not a leak in every gate.
    if (!commands || session.settings.rules.some((rule) => commands.allowsEverything?.(rule))) return;
    const leaks = ownRules(session)
      .filter((rule) => rule.verdict !== 'allow' && commands.isRule(rule))
      .flatMap((rule) => leakOf(session, commands, rule) ?? [])
      .filter((leak) => !isLeftToSandbox(project, leak));
    for (const [allow, group] of groupBy(leaks, ({ decision }) => decision.rule)) {
      const leak = group.find(({ rule }) => rule.verdict === 'deny') ?? (group[0] as Leak);
      const others = group.filter((each) => each !== leak);
      const isBroad = allow && ownRules(session).includes(allow) && routeOf(session, linter, allow);
      const wording = commands.describeLeak(leak, others, Boolean(isBroad));
      if (!wording) continue;
      yield {
        ...about(leak.rule),
        severity: leak.rule.verdict === 'deny' ? 'error' : 'warning',
        message: `${session.agent.title} runs \`${leak.command}\` with no prompt: ${wording.cause}`,
        label: others.length > 0 ? `the same cause opens ${sample(wording.opens, 2)}` : undefined,
        help: wording.help,
        witness: bash(leak.command),
      };
    }
  },
};
