import type { Decision } from '../../core/agent.ts';
import { PermsError } from '../../core/errors.ts';
import { matchesWildcard, starPattern, type Wildcard } from '../../core/wildcard.ts';
import { type ClaudeRule, parseRule } from './rule.ts';
import { byRule, type Matches, matchesBy, unmatched, withoutRule } from './ruling.ts';
import { rulesFor, type Session, wholeToolRules } from './session.ts';
import { UNPROMPTED_TOOLS } from './tools.ts';

function firstRuling(matches: Matches): Decision | undefined {
  return byRule(matches, 'deny') ?? byRule(matches, 'ask') ?? byRule(matches, 'allow');
}

/** The hosts that a WebFetch rule matches. Without `domain:` it matches none. */
export function hostPattern({ content }: ClaudeRule): Wildcard | undefined {
  return content?.startsWith('domain:') ? starPattern(normalHost(content.slice('domain:'.length))) : undefined;
}

function normalHost(host: string): string {
  return host.toLowerCase().replace(/\.$/, '');
}

export function decideFetch(session: Session, url: string): Decision {
  if (!URL.canParse(url))
    throw new PermsError(`"${url}" is not a URL`, 'give it whole, as in https://example.com/page');
  const host = normalHost(new URL(url).hostname);
  const matches = matchesBy((verdict) => [
    ...wholeToolRules(session, 'WebFetch', verdict),
    ...rulesFor(session, 'WebFetch', verdict).filter((rule) => {
      const pattern = hostPattern(rule);
      return pattern && matchesWildcard(pattern, host);
    }),
  ]);
  return firstRuling(matches) ?? unmatched(session);
}

/** `call` is a tool's name, perhaps with what it acts on: `mcp__db__query`, `Agent(Explore)`. */
export function decideTool(session: Session, call: string): Decision {
  const { tool, content } = parseRule(call, 'deny');
  const matches = matchesBy((verdict) => [
    ...wholeToolRules(session, tool, verdict),
    ...rulesFor(session, tool, verdict).filter(
      (rule) => content !== undefined && matchesWildcard(starPattern(rule.content ?? ''), content),
    ),
  ]);
  const isFree = [...UNPROMPTED_TOOLS].includes(tool);
  return firstRuling(matches) ?? (isFree ? withoutRule('allow', `${tool} needs no rule`) : unmatched(session));
}
