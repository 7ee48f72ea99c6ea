import type { Decision } from '../../model/agent.ts';
import { matchesWildcard, starPattern, type Wildcard } from '../../patterns/wildcard.ts';
import { commandPattern } from './commands/pattern.ts';
import { type ClaudeRule, parseRule } from './rule.ts';
import { firstRuling, matchesBy, unmatched, withoutRule } from './ruling.ts';
import { rulesFor, type Session, wholeToolRules } from './session.ts';
import { UNPROMPTED_TOOLS } from './tools.ts';

/** What a rule's parentheses match. PowerShell's are written as Bash's are, and ignore letter case. */
export function argumentPatterns({ tool, content = '' }: ClaudeRule): Wildcard[] {
  return tool === 'PowerShell' ? commandPattern(content.toLowerCase()).forms : [starPattern(content)];
}

function matchesArgument(rule: ClaudeRule, argument: string): boolean {
  const matches = (text: string): boolean => argumentPatterns(rule).some((pattern) => matchesWildcard(pattern, text));
  if (rule.tool !== 'PowerShell') return matches(argument);
  const line = argument.toLowerCase();
  const parts = line.split(/[;|&\n]/).flatMap((part) => part.trim().replace(/^(\S+)\.exe\b/, '$1') || []);
  return rule.verdict === 'allow' && parts.length > 1 ? parts.every(matches) : [line, ...parts].some(matches);
}

/** `call` is a tool's name, perhaps with what it acts on: `mcp__db__query`, `Agent(Explore)`. */
export function decideTool(session: Session, call: string): Decision {
  const { tool, content } = parseRule(call, 'deny');
  const matches = matchesBy((verdict) => [
    ...wholeToolRules(session, tool, verdict),
    ...rulesFor(session, tool, verdict).filter((rule) => content !== undefined && matchesArgument(rule, content)),
  ]);
  const isFree = UNPROMPTED_TOOLS.includes(tool) && !(tool === 'Agent' && session.mode === 'auto');
  return firstRuling(matches) ?? (isFree ? withoutRule('allow', `${tool} needs no rule`) : unmatched(session));
}
