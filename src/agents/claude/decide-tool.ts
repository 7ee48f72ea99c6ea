import type { Decision } from '../../core/agent.ts';
import { matchesWildcard, starPattern } from '../../core/wildcard.ts';
import { parseRule } from './rule.ts';
import { firstRuling, matchesBy, unmatched, withoutRule } from './ruling.ts';
import { rulesFor, type Session, wholeToolRules } from './session.ts';
import { UNPROMPTED_TOOLS } from './tools.ts';

/** `call` is a tool's name, perhaps with what it acts on: `mcp__db__query`, `Agent(Explore)`. */
export function decideTool(session: Session, call: string): Decision {
  const { tool, content } = parseRule(call, 'deny');
  const matches = matchesBy((verdict) => [
    ...wholeToolRules(session, tool, verdict),
    ...rulesFor(session, tool, verdict).filter(
      (rule) => content !== undefined && matchesWildcard(starPattern(rule.content ?? ''), content),
    ),
  ]);
  const isFree = UNPROMPTED_TOOLS.includes(tool);
  return firstRuling(matches) ?? (isFree ? withoutRule('allow', `${tool} needs no rule`) : unmatched(session));
}
