import { settingValue } from '../../agents/claude/settings/index.ts';
import { type ClaudeRule, commandPattern } from '../../agents/claude/settings/rule.ts';
import { INTERPRETERS, interpretersNamed } from '../../catalog/launchers.ts';
import { bash } from '../../model/call.ts';
import type { Rule } from '../../model/settings.ts';
import { shellQuote } from '../../shell/word.ts';
import { cachedFor, getOrCreate } from '../../util/collections.ts';
import { sample } from '../../util/words.ts';
import { type Check, claudeExample, type Finding } from '../check.ts';
import { type ClaudeSubject, isPathRule } from '../claude-rules.ts';
import { broadCodexAllows } from '../codex/broad-allow.ts';
import {
  allowsEveryCommand,
  commandFor,
  decideLine,
  isCommandRule,
  matchingRules,
  programIn,
} from '../command-rules.ts';
import { ANY_COMMAND, type Route, routesThrough } from '../routes.ts';

const WITNESS_TRIES = 5;

/** A saved approval often ends in the opening quote, as `python -c ":*` does. */
const QUOTINGS: readonly Route[] = [
  shellQuote,
  (code) => shellQuote(` ${code}`),
  (code) => JSON.stringify(code),
  (code) => JSON.stringify(` ${code}`),
];

/** Each allow rule that lets any command run, with a way in which it does. */
export const broadRules = cachedFor((subject: ClaudeSubject): Map<Rule, Route> => {
  const patterns = subject.rules
    .filter(isCommandRule)
    .filter(({ verdict, content }) => verdict === 'allow' && commandPattern(content).kind !== 'exact');
  const programs = new Set(patterns.map(({ content }) => programIn(content)));
  const isWild = subject.rules.some(allowsEveryCommand) || [...programs].some((program) => program.includes('*'));
  const routes: Route[] = [
    ...(isWild ? INTERPRETERS : []).flatMap((each) => routesThrough(each, [shellQuote])),
    ...[...programs]
      .flatMap((program) => interpretersNamed(program.replace(/\*+$/, '')))
      .flatMap((each) => routesThrough(each, QUOTINGS)),
    // In `* --version` the star stands for the program.
    ...patterns
      .filter(({ content }) => content.startsWith('*'))
      .map(({ content }): Route => {
        const rest = content.replace(/^\*+ ?/, '').replaceAll('*', 'x');
        return (command) => `sh -c ${shellQuote(command)} ${rest}`;
      }),
  ];
  const broad = new Map<Rule, Route>();
  for (const route of routes) {
    const decision = decideLine(subject, route(ANY_COMMAND));
    if (decision.verdict !== 'allow' || !decision.certain) continue;
    for (const rule of matchingRules(decision)) getOrCreate(broad, rule, () => route);
  }
  return broad;
});

/** A deny that starts with a star also sees inside the code, and the sandbox holds a program to path denies. */
function exposedDenies({ settings }: ClaudeSubject): ClaudeRule[] {
  const denies = settings.rules.filter(({ verdict }) => verdict === 'deny');
  const isSandboxed = settingValue(settings, ['sandbox', 'enabled']) === true;
  return [
    ...denies.filter(isCommandRule).filter(({ content }) => !content.startsWith('*')),
    ...denies.filter(isPathRule).filter(({ content }) => !isSandboxed && !content.startsWith('!')),
  ];
}

export const broadAllow: Check = {
  id: 'broad-allow',
  stage: 'effect',
  summary: 'an allow that amounts to running anything',
  explanation:
    'A shell, an interpreter or a package runner does whatever its arguments say, and no deny looks inside them. An error where that undoes a deny, otherwise a warning. Path denies do not count as undone while the sandbox is on. In Codex an allowed command also leaves the sandbox, unless the profile has a `deny` entry.',
  example: claudeExample({ allow: ['Bash(python *)'], deny: ['Bash(terraform apply *)'] }),
  *run(project): Generator<Finding> {
    yield* broadCodexAllows(project);
    for (const subject of project.claude) {
      const broad = broadRules(subject);
      const undone = exposedDenies(subject);
      const denied = undone
        .filter(isCommandRule)
        .slice(0, WITNESS_TRIES)
        .map(({ content }) => commandFor(content))
        .filter((command) => decideLine(subject, command).rule?.verdict === 'deny');
      const wholesale = subject.rules.filter(allowsEveryCommand);
      for (const rule of subject.rules) {
        const route = broad.get(rule);
        const cause = wholesale.find(({ file }) => file.path === rule.file.path) ?? rule;
        if (!route || cause !== rule) continue;
        const line = denied.map(route).find((each) => decideLine(subject, each).verdict === 'allow');
        const witness = line ?? route(ANY_COMMAND);
        const texts = undone.map(({ text }) => text);
        yield {
          agent: 'claude',
          severity: undone.length > 0 ? 'error' : 'warning',
          place: rule,
          rule,
          message: `this lets Claude Code run any command with no prompt${texts.length > 0 ? `, which undoes ${sample(texts, 2)}` : ''}`,
          label: `it allows \`${witness}\``,
          help: 'allow only the commands that the work needs, each with its subcommand or script',
          witness: bash(witness),
        };
      }
    }
  },
};
