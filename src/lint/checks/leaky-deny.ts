import { readOnlyStatus } from '../../agents/claude/decide/shell/read-only.ts';
import type { ClaudeRule } from '../../agents/claude/settings/rule.ts';
import { otherSpellings, withOperands } from '../../catalog/spellings.ts';
import type { Decision } from '../../model/agent.ts';
import { bash } from '../../model/call.ts';
import { literalWord } from '../../shell/word.ts';
import { groupBy } from '../../util/collections.ts';
import { joinPath } from '../../util/paths.ts';
import { sample } from '../../util/words.ts';
import { type Check, claudeExample, type Finding } from '../check.ts';
import { type ClaudeSubject, filesNamedBy, isPathRule } from '../claude-rules.ts';
import { leakyCodexRules } from '../codex/leaky-deny.ts';
import {
  allowsEveryCommand,
  type CommandRule,
  commandFor,
  decideLine,
  isCommandRule,
  matchingRules,
  programIn,
} from '../command-rules.ts';
import { isGenerated } from '../fix.ts';
import type { Project } from '../project.ts';
import { broadRules } from './broad-allow.ts';

interface Leak {
  readonly rule: CommandRule;
  readonly command: string;
  readonly decision: Decision;
}

const WRITE_TRIES = 20;

/** Deciding takes time, so it is spared for programs that neither an allow nor the mode opens. */
function programFilter(subject: ClaudeSubject): (program: string) => boolean {
  const allows = subject.settings.rules.filter(isCommandRule).filter(({ verdict }) => verdict === 'allow');
  const named = new Set(allows.map(({ content }) => programIn(content)));
  const isWild = [...named].some((program) => program.includes('*'));
  const unruled = { ...subject.settings, rules: [] };
  const isOpen = ['x', 'touch x'].some((command) => subject.decide(bash(command), unruled).verdict === 'allow');
  return (program) =>
    isWild || named.has(program) || (isOpen && decideLine(subject, `${program} x`).verdict === 'allow');
}

function leakOf(subject: ClaudeSubject, rule: CommandRule, mayRun: (program: string) => boolean): Leak | undefined {
  const written = commandFor(rule.content);
  if (/[|&;<>()`'"]/.test(written)) return undefined;
  const words = written.split(/\s+/);
  const full = withOperands(words);
  const leak = [full, ...otherSpellings(full).map((spelling) => spelling.words)]
    .filter((each) => mayRun(each[0] ?? '') && readOnlyStatus(each.map(literalWord)) === 'no')
    .map((each) => each.join(' '))
    .find((command) => {
      const { verdict, certain } = decideLine(subject, command);
      return verdict === 'allow' && certain;
    });
  if (leak === undefined || !matchingRules(decideLine(subject, written)).includes(rule)) return undefined;
  return { rule, command: leak, decision: decideLine(subject, leak) };
}

/** `init --sandbox` lets any script run, so a rare spelling of one of its own gates opens nothing more. */
function isLeftToSandbox(project: Project, { rule, decision }: Leak): boolean {
  return rule.verdict === 'ask' && decision.isAutoAllowed === true && isGenerated(project, rule);
}

function* commandLeaks(project: Project, subject: ClaudeSubject): Generator<Finding> {
  // That is one broad allow, not a leak in every deny.
  if (subject.settings.rules.some(allowsEveryCommand)) return;
  const gates = subject.rules.filter(isCommandRule).filter(({ verdict }) => verdict !== 'allow');
  const mayRun = programFilter(subject);
  const leaks = gates
    .flatMap((rule) => leakOf(subject, rule, mayRun) ?? [])
    .filter((leak) => !isLeftToSandbox(project, leak));
  for (const [opener, group] of groupBy(leaks, ({ decision }) => decision.rule)) {
    // broad-allow reports it, with the denies that it undoes.
    if (
      opener &&
      subject.rules.some((rule) => rule === opener) &&
      broadRules(subject).has(opener) &&
      group.every((leak) => leak.rule.verdict === 'deny')
    )
      continue;
    const { rule, command, decision } = group.find((leak) => leak.rule.verdict === 'deny') ?? (group[0] as Leak);
    const others = group.filter((leak) => leak.rule !== rule).map((leak) => leak.rule.text);
    const cause = opener ? `${opener.text} allows it` : decision.reason;
    const mend = `add ${rule.verdict === 'deny' ? 'a deny' : 'an ask rule'} for each spelling`;
    yield {
      agent: 'claude',
      severity: rule.verdict === 'deny' ? 'error' : 'warning',
      place: rule,
      rule,
      message: `Claude Code runs \`${command}\` with no prompt: this rule misses that spelling, and ${cause}`,
      label: others.length > 0 ? `the same cause opens ${sample(others, 2)}` : undefined,
      help: opener ? `narrow ${JSON.stringify(opener.text)} to the commands that the work needs, or ${mend}` : mend,
      witness: bash(command),
    };
  }
}

function editLeak(subject: ClaudeSubject, rule: ClaudeRule, files: readonly string[]): Finding | undefined {
  const allowed = subject.settings.rules
    .filter(isPathRule)
    .filter(({ tool, verdict }) => tool === 'Edit' && verdict === 'allow')
    .slice(0, WRITE_TRIES)
    .flatMap((allow) => filesNamedBy(allow, subject, files).slice(0, WRITE_TRIES));
  const writes = [...allowed, joinPath(subject.folder, 'notes.txt')].map((target) => {
    const call = { kind: 'write', target } as const;
    return { call, ...subject.decide(call) };
  });
  const isDeny = rule.verdict === 'deny';
  const open =
    writes.find(({ verdict }) => verdict === 'allow') ??
    writes.find((write) => isDeny && write.verdict === 'ask' && !write.rule);
  if (!open) return undefined;
  const isUnasked = open.verdict === 'allow';
  return {
    agent: 'claude',
    severity: isDeny && isUnasked ? 'error' : 'warning',
    place: rule,
    rule,
    message: `${rule.text} binds only the Edit tool, so the Write tool can still write ${open.call.target} ${isUnasked ? 'with no prompt' : 'after a prompt'}`,
    help: 'add "Write" and "NotebookEdit" to the same list',
    witness: open.call,
    meant: [rule.text, 'Write', 'NotebookEdit'],
  };
}

export const leakyDeny: Check = {
  id: 'leaky-deny',
  stage: 'effect',
  summary: 'a deny or ask rule that an ordinary other spelling gets past',
  explanation:
    'A command rule matches text, so it misses an option before the subcommand, flags in another order, an alias or a package runner. That is reported where an allow rule or the mode then runs the command unasked, once for each such cause. A bare `Edit` leaves the Write tool open in the same way. An error for a deny, and a warning for an ask rule or where a prompt remains. In Codex a redirect is enough to get past a rule, but a command that stays in a sandbox with no network is no finding.',
  example: claudeExample({ allow: ['Bash(git *)'], deny: ['Bash(git push *)'] }),
  *run(project): Generator<Finding> {
    const { claude, snapshot } = project;
    yield* leakyCodexRules(project);
    for (const subject of claude) {
      yield* commandLeaks(project, subject);
      for (const rule of subject.rules) {
        if (rule.tool !== 'Edit' || rule.content !== undefined || rule.verdict === 'allow') continue;
        const finding = editLeak(subject, rule, snapshot.files);
        if (finding) yield finding;
      }
    }
  },
};
