import type { CommandRule } from '../../agents/codex/settings/command-rule.ts';
import { interpretersNamed } from '../../catalog/launchers.ts';
import { bash } from '../../model/call.ts';
import { shellQuote } from '../../shell/word.ts';
import { sample } from '../../util/words.ts';
import type { Finding } from '../check.ts';
import { decideLine, matchingRules } from '../command-rules.ts';
import type { Project } from '../project.ts';
import { ANY_COMMAND, type Route, routesThrough } from '../routes.ts';
import { commandRulesIn, firstLineOf } from './command-rules.ts';
import type { CodexSubject } from './config-files.ts';

const WITNESS_TRIES = 5;

/** A way in which an allow rule lets any command run. */
export function routeOf(subject: CodexSubject, rule: CommandRule): Route | undefined {
  if (rule.verdict !== 'allow') return undefined;
  // Double quotes would need escapes, which keep Codex from matching the line.
  const routes = (rule.pattern[0] ?? [])
    .flatMap(interpretersNamed)
    .flatMap((each) => routesThrough(each, [shellQuote]));
  return routes.find((route) => {
    const decision = decideLine(subject, route(ANY_COMMAND));
    return decision.verdict === 'allow' && matchingRules(decision).includes(rule);
  });
}

export function* broadCodexAllows({ codex }: Project): Generator<Finding> {
  for (const subject of codex) {
    const forbidden = subject.settings.commandRules
      .filter(({ verdict }) => verdict === 'deny')
      .map(({ pattern }) => firstLineOf(pattern));
    for (const rule of commandRulesIn(subject)) {
      const route = routeOf(subject, rule);
      if (!route) continue;
      const lines = forbidden.slice(0, WITNESS_TRIES).map(route);
      const witness = lines.find((line) => decideLine(subject, line).verdict === 'allow') ?? route(ANY_COMMAND);
      const { isConfined } = decideLine(subject, witness);
      const undone = isConfined ? [] : forbidden.map((line) => `\`${line}\``);
      const where = isConfined
        ? '; only a deny entry in the profile keeps it in the sandbox'
        : ` and with the network${undone.length > 0 ? `, which undoes the ban on ${sample(undone, 2)}` : ''}`;
      yield {
        agent: 'codex',
        severity: undone.length > 0 ? 'error' : 'warning',
        place: rule,
        rule,
        message: `this lets Codex run any command with no prompt${where}`,
        label: `it allows \`${witness}\``,
        help: 'a sandboxed command needs no allow rule; allow only those that must leave the sandbox, each with its subcommand or script',
        witness: bash(witness),
      };
    }
  }
}
