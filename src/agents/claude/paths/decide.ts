import type { Decision } from '../../../model/agent.ts';
import type { Verdict } from '../../../model/verdict.ts';
import { acceptsEdits } from '../mode.ts';
import type { ClaudeRule } from '../rule.ts';
import { byRule, firstRuling, type Matches, unmatched, withoutRule } from '../ruling.ts';
import { isInWorkingFolder, type Session, wholeToolRules } from '../session.ts';
import { type PathTool, pathRulesMatching } from './match.ts';
import { isProtected } from './protected.ts';

/** A path as it is written and, where a link makes that differ, as it really is. */
function endsOf(session: Session, path: string): string[] {
  const real = session.context.disk.realPath(path);
  return real === path ? [path] : [path, real];
}

/** A deny or an ask binds on either end of a link. An allow needs both. */
function matching(session: Session, tool: PathTool, verdict: Verdict, ends: readonly string[]): ClaudeRule[] {
  if (ends.length === 1) return pathRulesMatching(session, tool, verdict, ends[0] as string);
  const perEnd = ends.map((end) => pathRulesMatching(session, tool, verdict, end));
  return verdict === 'allow' && perEnd.some((rules) => rules.length === 0) ? [] : perEnd.flat();
}

/** `Edit(*)` allows only inside the working folders, where a bare `Edit` allows anywhere. */
function wholeToolRulesAt(session: Session, tool: string, verdict: Verdict, ends: readonly string[]): ClaudeRule[] {
  return wholeToolRules(session, tool, verdict).filter(
    ({ text }) => verdict !== 'allow' || !text.endsWith('(*)') || ends.every((end) => isInWorkingFolder(session, end)),
  );
}

export function decideEdit(session: Session, tool: 'Edit' | 'Write', path: string): Decision {
  const ends = endsOf(session, path);
  const find = (verdict: Verdict): ClaudeRule[] => [
    ...wholeToolRulesAt(session, tool, verdict, ends),
    ...matching(session, 'Edit', verdict, ends),
  ];
  const unreadable = [...wholeToolRules(session, 'Read', 'deny'), ...matching(session, 'Read', 'deny', ends)];
  const matches: Matches = { deny: [...find('deny'), ...unreadable], ask: find('ask'), allow: find('allow') };
  const held = byRule(matches, 'deny') ?? byRule(matches, 'ask');
  if (held) return held;
  if (session.mode === 'plan') return withoutRule('ask', 'plan mode asks before every edit', matches.allow);
  if (session.mode !== 'bypassPermissions' && ends.some(isProtected)) {
    return withoutRule('ask', 'Claude Code protects this path, even from an allow rule', matches.allow);
  }
  const isAccepted = acceptsEdits(session.mode) && ends.every((end) => isInWorkingFolder(session, end));
  return (
    byRule(matches, 'allow') ??
    (isAccepted
      ? withoutRule('allow', `no rule matches, and ${session.mode} mode skips the prompt`)
      : unmatched(session))
  );
}

export function decideRead(session: Session, path: string): Decision {
  const ends = endsOf(session, path);
  const find = (verdict: Verdict): ClaudeRule[] => [
    ...wholeToolRulesAt(session, 'Read', verdict, ends),
    ...matching(session, 'Read', verdict, ends),
  ];
  // What may be edited may be read.
  const editable = matching(session, 'Edit', 'allow', ends);
  const matches: Matches = { deny: find('deny'), ask: find('ask'), allow: find('allow') };
  const ruled = firstRuling(matches);
  if (ruled) return ruled;
  if (ends.every((end) => isInWorkingFolder(session, end))) {
    return withoutRule('allow', 'reading inside the project needs no rule');
  }
  if (session.mode === 'auto') return withoutRule('allow', 'in auto mode, reading needs no rule');
  return byRule({ ...matches, allow: editable }, 'allow') ?? unmatched(session);
}
