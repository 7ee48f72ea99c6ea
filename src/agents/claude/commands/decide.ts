import type { Decision } from '../../../model/agent.ts';
import type { Verdict } from '../../../model/verdict.ts';
import { getOrCreate } from '../../../util/collections.ts';
import type { ClaudeRule } from '../rule.ts';
import { type Session, wholeToolRules } from '../session.ts';
import { approveLine } from './approve.ts';
import { filesOf, isSweepingRemoval, type LineFiles, pathRules, writesProtectedPath } from './files.ts';
import { type CommandLine, readLine } from './line.ts';
import { allows, asks, shown } from './reasons.ts';
import { allowingRules, restrictingHits } from './rules.ts';
import { isAllowedBySandbox } from './sandbox.ts';

interface Match {
  readonly rule: ClaudeRule;
  readonly reason: string;
}

/** A comparison asks about the same commands on both sides and in each mode, and so do several checks. */
const RECENT_LINES = 32;
const recentLines = new Map<string, CommandLine>();

function lineOf(command: string, home: string): CommandLine {
  if (recentLines.size > RECENT_LINES) recentLines.clear();
  return getOrCreate(recentLines, `${home}\0${command}`, () => readLine(command, home));
}

/** What Claude Code does with a shell command, before `dontAsk` or a classifier has its say. */
export function decideCommand(session: Session, command: string): Decision {
  const line = lineOf(command, session.context.home);
  const files = filesOf(session, line);
  const sandboxed = isAllowedBySandbox(session, line);
  const restrictions = [
    ...wholeToolMatches(session, 'deny'),
    ...commandMatches(session, line, 'deny'),
    ...pathDenies(session, line, files),
    ...commandMatches(session, line, 'ask'),
    ...(sandboxed ? [] : wholeToolMatches(session, 'ask')),
  ];
  const [first] = restrictions;
  const decision: Decision = first
    ? { verdict: first.rule.verdict, certain: true, ...first }
    : decideUnrestricted(session, line, files, sandboxed);
  const matching = new Set<Decision['rule']>([
    ...restrictions.map(({ rule }) => rule),
    ...wholeToolRules(session, 'Bash', 'allow'),
    ...line.parts.flatMap((part) => (part.text ? allowingRules(session, part) : [])),
  ]);
  return { ...decision, beaten: [...matching].flatMap((rule) => (rule && rule !== decision.rule ? [rule] : [])) };
}

function wholeToolMatches(session: Session, verdict: Verdict): Match[] {
  const reason = verdict === 'deny' ? 'a rule denies every command' : 'a rule asks about every command';
  return wholeToolRules(session, 'Bash', verdict).map((rule) => ({ rule, reason }));
}

function commandMatches(session: Session, line: CommandLine, verdict: Verdict): Match[] {
  return restrictingHits(session, line, verdict).map(({ rule, part }) => ({
    rule,
    reason: `a rule ${verdict === 'deny' ? 'denies' : 'asks about'} ${shown(part)}`,
  }));
}

/** Of the path rules only a deny restricts a command: an ask does not. */
function pathDenies(session: Session, line: CommandLine, { accesses, unmoved }: LineFiles): Match[] {
  if (line.opaque) return [];
  return [...accesses, ...unmoved].flatMap((use) => {
    const does = `${shown(use.command.text || line.text)} ${use.access === 'read' ? 'reads' : 'writes'}`;
    return pathRules(session, use, 'deny').map((rule) => ({
      rule,
      reason: `${does} ${use.word.value}, which a rule denies`,
    }));
  });
}

function decideUnrestricted(session: Session, line: CommandLine, files: LineFiles, sandboxed: boolean): Decision {
  const removal = files.accesses.find((use) => isSweepingRemoval(session, use));
  if (removal && session.mode === 'auto') {
    return {
      verdict: 'deny',
      certain: true,
      reason: `${shown(removal.command.text)} removes so much that auto mode refuses it`,
    };
  }
  if (removal) return asks(`${shown(removal.command.text)} removes so much that it asks, whatever is allowed`);
  const unseen = line.opaque ? `, and path rules do not bind a command with ${line.opaque}` : '';
  if (session.mode === 'bypassPermissions') return allows(`bypassPermissions mode runs it${unseen}`);
  if (sandboxed)
    return { ...allows('it runs in the sandbox, and autoAllowBashIfSandboxed is on'), isAutoAllowed: true };
  const guarded = line.opaque ? undefined : files.accesses.find((use) => writesProtectedPath(session, use));
  if (guarded) return asks(`it writes ${guarded.word.value}, which Claude Code protects`);
  const [everything] = wholeToolRules(session, 'Bash', 'allow');
  return everything ? allows(`a rule allows every command${unseen}`, everything) : approveLine(session, line, files);
}
