// Claude Code's `Bash(…)` rules, as the common checks on commands need them.

import { INTERPRETERS, interpretersNamed } from '../../../catalog/launchers.ts';
import { otherSpellings, withOperands } from '../../../catalog/spellings.ts';
import type { Verdict } from '../../../model/api.d.ts';
import { bash } from '../../../model/call.ts';
import type { AgentCheck, CommandSyntax, Finding, Route } from '../../../model/lint.ts';
import { exampleOf } from '../../../patterns/wildcard.ts';
import { literalWord, shellQuote } from '../../../shell/word.ts';
import { cachedFor } from '../../../util/collections.ts';
import { joinPath } from '../../../util/paths.ts';
import { about, decideLine, ownRules, routesThrough } from '../../shared/linting.ts';
import { readOnlyStatus } from '../decide/shell/read-only.ts';
import { type ClaudeSettings, isSandboxOn } from '../settings/index.ts';
import { type ClaudeRule, commandPattern, commandStart } from '../settings/rule.ts';
import { commandFor } from './dead-command.ts';
import type { ClaudeSession } from './faults.ts';
import { ruleOverlap } from './overlap.ts';
import { filesNamedBy, isPathRule } from './paths.ts';
import { exampleWith } from './rewrite.ts';

export type BashRule = ClaudeRule & { readonly content: string };

function isBashRule(rule: ClaudeRule): rule is BashRule {
  return rule.tool === 'Bash' && rule.content !== undefined && !rule.flaw;
}

function allowsEveryCommand({ tool, content, verdict }: ClaudeRule): boolean {
  return tool === 'Bash' && verdict === 'allow' && /^\**$/.test(content?.trim() ?? '');
}

/** The first word of a pattern, with any star that is part of it. */
function programIn(content: string): string {
  return content.replace(/:\*$/, '').trim().split(/\s/, 1)[0] ?? '';
}

const WITNESS_TRIES = 5;

/** The ways to quote code. A saved approval often ends in the opening quote, as `python -c ":*` does. */
const QUOTINGS: readonly Route[] = [
  shellQuote,
  (code) => shellQuote(` ${code}`),
  (code) => JSON.stringify(code),
  (code) => JSON.stringify(` ${code}`),
];

/** The routes through every interpreter that an allow rule may name. */
const routesOf = cachedFor((session: ClaudeSession): Route[] => {
  const patterns = ownRules(session)
    .filter(isBashRule)
    .filter(({ verdict, content }) => verdict === 'allow' && commandPattern(content).kind !== 'exact');
  const programs = [...new Set(patterns.map(({ content }) => programIn(content)))];
  const hasWildcard = ownRules(session).some(allowsEveryCommand) || programs.some((program) => program.includes('*'));
  // In `* --version` the star stands for the program.
  const endings = patterns.flatMap(({ content }) => (content.startsWith('*') ? content.replace(/^\*+ ?/, '') : []));
  return [
    ...(hasWildcard ? INTERPRETERS : []).flatMap((each) => routesThrough(each)),
    ...programs
      .flatMap((program) => interpretersNamed(program.replace(/\*+$/, '')))
      .flatMap((each) => routesThrough(each, QUOTINGS)),
    ...endings.map((rest) => (command: string) => `sh -c ${shellQuote(command)} ${rest.replaceAll('*', 'x')}`),
  ];
});

/** Whether an allow rule or the mode may let a program run. A quick filter, to avoid most calls of `decide`. */
const programFilter = cachedFor((session: ClaudeSession) => {
  const allows = session.settings.rules.filter(isBashRule).filter(({ verdict }) => verdict === 'allow');
  const programs = new Set(allows.map(({ content }) => programIn(content)));
  const hasWildcard = [...programs].some((program) => program.includes('*'));
  const withoutRules = session.withSettings({ ...session.settings, rules: [] });
  const isOpen = ['x', 'touch x'].some((command) => withoutRules.decide(bash(command)).verdict === 'allow');
  return (program: string): boolean =>
    hasWildcard || programs.has(program) || (isOpen && decideLine(session, `${program} x`).verdict === 'allow');
});

function ownBashRules(session: ClaudeSession, verdict: Verdict): ClaudeRule[] {
  return ownRules(session).filter((rule) => rule.tool === 'Bash' && rule.verdict === verdict);
}

export const commandSyntax: CommandSyntax<ClaudeSettings> = {
  isRule: isBashRule,
  allowsEverything: allowsEveryCommand,
  routes: routesOf,
  bypassedDenies(session) {
    const denies = session.settings.rules.filter(({ verdict }) => verdict === 'deny');
    const isSandboxed = isSandboxOn(session.settings);
    // A deny that starts with a star also matches inside the code, and the sandbox enforces path denies on any program.
    const onCommands = denies.filter(isBashRule).filter(({ content }) => !content.startsWith('*'));
    const onPaths = denies.filter(isPathRule).filter(({ content }) => !isSandboxed && !content.startsWith('!'));
    const lines = onCommands.slice(0, WITNESS_TRIES).map(({ content }) => commandFor(content));
    return {
      names: [...onCommands, ...onPaths].map(({ text }) => text),
      commands: lines.filter((line) => decideLine(session, line).rule?.verdict === 'deny'),
    };
  },
  describeBroadAllow: (undone) => ({
    consequence: undone ? `, which undoes ${undone}` : '',
    help: 'allow only the commands that the work needs, each with its subcommand or script',
  }),
  *spellings(session, rule: BashRule) {
    const gated = commandFor(rule.content);
    if (/[|&;<>()`'"]/.test(gated)) return;
    const full = withOperands(gated.split(/\s+/));
    const others = [full, ...otherSpellings(full).map((spelling) => spelling.words)]
      .filter((each) => programFilter(session)(each[0] ?? '') && readOnlyStatus(each.map(literalWord)) === 'no')
      .map((each) => each.join(' '));
    yield { gated, others };
  },
  describeLeak({ rule, decision }, others, isBroadAllow) {
    // The finding on a broad allow lists the denies that it undoes, but not the ask rules.
    if (isBroadAllow && [rule, ...others.map((leak) => leak.rule)].every(({ verdict }) => verdict === 'deny'))
      return undefined;
    const allow = decision.rule?.text;
    const add = `add ${rule.verdict === 'deny' ? 'a deny' : 'an ask rule'} for each spelling`;
    return {
      cause: `this rule misses that spelling, and ${allow ? `${allow} allows it` : decision.reason}`,
      opens: others.map((leak) => leak.rule.text),
      help: allow ? `narrow ${JSON.stringify(allow)} to the commands that the work needs, or ${add}` : add,
    };
  },
  allowed(session) {
    const patterns = ownBashRules(session, 'allow').map(({ content }) => commandPattern(content ?? '*'));
    const stems = patterns.flatMap(({ forms }) => forms.map((form) => exampleOf(form, '').trim()));
    return { stems, starts: patterns.map(commandStart) };
  },
  denied: (session) => ownBashRules(session, 'deny').flatMap((rule) => ruleOverlap.calls(session, rule).slice(0, 1)),
};

const WRITE_TRIES = 20;

/** A bare `Edit` in an ask or deny list does not cover the Write tool. */
function editLeak(session: ClaudeSession, rule: ClaudeRule, files: readonly string[]): Finding | undefined {
  const allowed = session.settings.rules
    .filter(isPathRule)
    .filter(({ tool, verdict }) => tool === 'Edit' && verdict === 'allow')
    .slice(0, WRITE_TRIES)
    .flatMap((allow) => filesNamedBy(allow, session, files).slice(0, WRITE_TRIES));
  const writes = [...allowed, joinPath(session.folder, 'notes.txt')].map((target) => {
    const call = { kind: 'write', target } as const;
    return { call, ...session.decide(call) };
  });
  const isDeny = rule.verdict === 'deny';
  const open =
    writes.find(({ verdict }) => verdict === 'allow') ??
    writes.find((write) => isDeny && write.verdict === 'ask' && !write.rule);
  if (!open) return undefined;
  const isUnasked = open.verdict === 'allow';
  return {
    severity: isDeny && isUnasked ? 'error' : 'warning',
    ...about(rule),
    message: `${rule.text} binds only the Edit tool, so the Write tool can still write ${open.call.target} ${isUnasked ? 'with no prompt' : 'after a prompt'}`,
    help: 'add "Write" and "NotebookEdit" to the same list',
    witness: open.call,
    replacement: [rule.text, 'Write', 'NotebookEdit'],
  };
}

export const leakyDeny: AgentCheck<ClaudeSettings> = {
  id: 'leaky-deny',
  explanation:
    'A bare `Edit` leaves the Write tool open in the same way. An error for a deny, and a warning for an ask rule or where a prompt remains.',
  example: exampleWith({ allow: ['Bash(git *)'], deny: ['Bash(git push *)'] }),
  run: (session, { snapshot }) =>
    ownRules(session)
      .filter(({ tool, content, verdict }) => tool === 'Edit' && content === undefined && verdict !== 'allow')
      .flatMap((rule) => editLeak(session, rule, snapshot.files) ?? []),
};
