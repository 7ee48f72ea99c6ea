import { type CommandRule, DECISIONS } from '../../agents/codex/settings/command-rule.ts';
import { otherSpellings, withOperands } from '../../catalog/spellings.ts';
import type { Decision } from '../../model/agent.ts';
import { bash } from '../../model/call.ts';
import { locationOf } from '../../model/settings.ts';
import { commandLine } from '../../shell/word.ts';
import { groupBy } from '../../util/collections.ts';
import { sample } from '../../util/words.ts';
import type { Finding } from '../check.ts';
import { decideLine, matchingRules } from '../command-rules.ts';
import type { Project } from '../project.ts';
import { ANY_COMMAND } from '../routes.ts';
import { routeOf } from './broad-allow.ts';
import { commandRulesIn, runsFreely, someCommandsOf } from './command-rules.ts';
import type { CodexSubject } from './config-files.ts';

interface Leak {
  readonly rule: CommandRule;
  readonly written: string;
  readonly command: string;
  readonly decision: Decision;
}

function leakOf(subject: CodexSubject, rule: CommandRule): Leak | undefined {
  for (const words of someCommandsOf(rule.pattern)) {
    const written = commandLine(words);
    if (!matchingRules(decideLine(subject, written)).includes(rule)) continue;
    const full = withOperands(words);
    const spellings = [
      `${commandLine(full)} 2>&1`,
      ...otherSpellings(full).map((spelling) => commandLine(spelling.words)),
    ];
    const command = spellings.find((line) => runsFreely(decideLine(subject, line)));
    if (command) return { rule, written, command, decision: decideLine(subject, command) };
  }
  return undefined;
}

/** With no allow rule, a spelling that slips past gets what any unknown command gets. */
function mayLeak(subject: CodexSubject): boolean {
  const hasAllow = subject.settings.commandRules.some(({ verdict }) => verdict === 'allow');
  return hasAllow || !decideLine(subject, ANY_COMMAND).isConfined;
}

export function* leakyCodexRules({ codex }: Project): Generator<Finding> {
  for (const subject of codex.filter(mayLeak)) {
    const own = commandRulesIn(subject);
    const leaks = own.filter(({ verdict }) => verdict !== 'allow').flatMap((rule) => leakOf(subject, rule) ?? []);
    for (const [opener, group] of groupBy(leaks, ({ decision }) => decision.rule)) {
      // broad-allow reports it, with the rules that it undoes.
      if (own.some((rule) => rule === opener && routeOf(subject, rule))) continue;
      const { rule, command, decision } = group.find((leak) => leak.rule.verdict === 'deny') ?? (group[0] as Leak);
      const others = group.filter((leak) => leak.rule !== rule).map(({ written }) => `\`${written}\``);
      const cause = opener ? `this rule misses that spelling, and ${opener.text} allows it` : decision.reason;
      yield {
        agent: 'codex',
        severity: rule.verdict === 'deny' ? 'error' : 'warning',
        place: rule,
        rule,
        message: `Codex runs \`${command}\` with no prompt: ${cause}`,
        label: others.length > 0 ? `the same cause opens ${sample(others, 2)}` : undefined,
        help: opener
          ? `narrow the allow at ${locationOf(opener)} to the commands that the work needs, or add a ${DECISIONS[rule.verdict]} rule for each spelling`
          : 'no rule can match every spelling, so keep commands in a sandbox with no network',
        witness: bash(command),
      };
    }
  }
}
