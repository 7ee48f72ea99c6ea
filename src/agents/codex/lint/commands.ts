// Codex's `prefix_rule`s, as the common checks on commands need them.

import { interpretersNamed } from '../../../catalog/launchers.ts';
import { otherSpellings, withOperands } from '../../../catalog/spellings.ts';
import { bash } from '../../../model/call.ts';
import type { CommandSyntax } from '../../../model/lint.ts';
import { locationOf, type Place } from '../../../model/settings.ts';
import { commandLine } from '../../../shell/word.ts';
import { cachedFor } from '../../../util/collections.ts';
import { ANY_COMMAND, decideLine, ownFiles, ownRules, routesThrough } from '../../shared/linting.ts';
import { type CommandRule, commandsOf, DECISIONS, isCommandRule, type Prefix } from '../settings/command-rule.ts';
import type { CodexSettings } from '../settings/index.ts';
import { settingAt } from '../settings/profile.ts';
import type { CodexSession } from './paths.ts';

/** The alternatives in a pattern multiply, so no more commands than this are tried. */
export const MOST_COMMANDS = 256;
const MOST_DENIED = 50;
const WITNESS_TRIES = 5;

export function commandRulesIn(session: CodexSession): CommandRule[] {
  return ownRules(session).filter(isCommandRule);
}

/** The command made of each word's first alternative: `git push` for `["git", ["push", "pull"]]`. */
export function firstLineOf(pattern: Prefix): string {
  return commandLine(pattern.map(([word = '']) => word));
}

/** The shortest commands that a pattern matches. It stops one past `MOST_COMMANDS`, which shows that there are more. */
export function someCommandsOf(pattern: Prefix): string[][] {
  const commands: string[][] = [];
  for (const words of commandsOf(pattern)) if (commands.push(words) > MOST_COMMANDS) break;
  return commands;
}

function denies({ settings }: CodexSession): CommandRule[] {
  return settings.commandRules.filter(({ verdict }) => verdict === 'deny');
}

/** With no allow rule, a spelling that no rule matches stays in the sandbox, as any unknown command does. */
const mayLeak = cachedFor(
  (session: CodexSession): boolean =>
    session.settings.commandRules.some(({ verdict }) => verdict === 'allow') ||
    !decideLine(session, ANY_COMMAND).isConfined,
);

/** The setting that gives the network to commands that no rule matches, if it is in a file to report on. */
function networkSetting(session: CodexSession): Place | undefined {
  const { layers, selection } = session.settings;
  const keys = selection.isProfile
    ? selection.chain.map((name) => ['permissions', name, 'network', 'enabled'])
    : [['sandbox_workspace_write', 'network_access']];
  const setting =
    selection.base === ':danger-full-access'
      ? selection.source
      : keys.map((each) => settingAt(layers, each)).find(Boolean);
  return setting?.value && ownFiles(session).some(({ path }) => path === setting.file.path) ? setting : undefined;
}

export const commandSyntax: CommandSyntax<CodexSettings> = {
  isRule: isCommandRule,
  routes(_, rule) {
    const programs = rule.verdict === 'allow' && isCommandRule(rule) ? rule.pattern[0] : [];
    // Only single quotes: double quotes would need escapes, which keep Codex from matching the line.
    return (programs ?? []).flatMap(interpretersNamed).flatMap((each) => routesThrough(each));
  },
  // Starlark that is not analysed makes every verdict uncertain, and should not hide an allow that is in plain sight.
  trustsUncertainAllow: true,
  bypassedDenies(session) {
    const lines = denies(session).map(({ pattern }) => firstLineOf(pattern));
    return { names: lines.map((line) => `\`${line}\``), commands: lines.slice(0, WITNESS_TRIES) };
  },
  describeBroadAllow: (undone, isConfined) => ({
    consequence: isConfined
      ? '; only a deny entry in the profile keeps it in the sandbox'
      : ` and with the network${undone ? `, which undoes the ban on ${undone}` : ''}`,
    help: 'a sandboxed command needs no allow rule; allow only those that must leave the sandbox, each with its subcommand or script',
  }),
  *spellings(session, rule: CommandRule) {
    for (const words of mayLeak(session) ? someCommandsOf(rule.pattern) : []) {
      const full = withOperands(words);
      const respelt = otherSpellings(full).map((spelling) => commandLine(spelling.words));
      yield { gated: commandLine(words), others: [`${commandLine(full)} 2>&1`, ...respelt] };
    }
  },
  describeLeak({ rule, decision: { rule: allow, reason } }, others, isBroadAllow) {
    if (isBroadAllow) return undefined;
    return {
      cause: allow ? `this rule misses that spelling, and ${allow.text} allows it` : reason,
      opens: others.map(({ gated }) => `\`${gated}\``),
      help: allow
        ? `narrow the allow at ${locationOf(allow)} to the commands that the work needs, or add a ${DECISIONS[rule.verdict]} rule for each spelling`
        : 'no rule can match every spelling, so keep commands in a sandbox with no network',
    };
  },
  allowed(session) {
    const allows = commandRulesIn(session).filter(({ verdict }) => verdict === 'allow');
    const stems = allows.flatMap(({ pattern }) => someCommandsOf(pattern).map(commandLine));
    return { stems, starts: [''], setting: networkSetting(session) };
  },
  denied: (session) =>
    denies(session).flatMap(({ pattern }) => someCommandsOf(pattern).slice(0, MOST_DENIED).map(commandLine).map(bash)),
};
