import type { Decision } from '../../model/agent.ts';
import type { Verdict } from '../../model/verdict.ts';
import type { ClaudeRule } from './rule.ts';
import type { Session } from './session.ts';

/** The rules that match one call. */
export type Matches = Readonly<Record<Verdict, readonly ClaudeRule[]>>;

const RULE_REASONS: Record<Verdict, string> = {
  allow: 'an allow rule matches',
  ask: 'an ask rule matches',
  deny: 'a deny rule matches',
};

export function matchesBy(find: (verdict: Verdict) => readonly ClaudeRule[]): Matches {
  return { deny: find('deny'), ask: find('ask'), allow: find('allow') };
}

/** The decision of the first matching rule with this verdict, if there is one. */
export function byRule(matches: Matches, verdict: Verdict): Decision | undefined {
  const rule = matches[verdict][0];
  if (!rule) return undefined;
  if (matches.deny.length + matches.ask.length + matches.allow.length === 1)
    return { verdict, certain: true, reason: RULE_REASONS[verdict], rule, beaten: [] };
  const beaten = new Set([...matches.deny, ...matches.ask, ...matches.allow]);
  beaten.delete(rule);
  return { verdict, certain: true, reason: RULE_REASONS[verdict], rule, beaten: [...beaten] };
}

export function firstRuling(matches: Matches): Decision | undefined {
  return byRule(matches, 'deny') ?? byRule(matches, 'ask') ?? byRule(matches, 'allow');
}

export function withoutRule(verdict: Verdict, reason: string, beaten: readonly ClaudeRule[] = []): Decision {
  return { verdict, certain: true, reason, beaten };
}

export function unmatched(session: Session): Decision {
  return session.mode === 'bypassPermissions'
    ? withoutRule('allow', 'no rule matches, and bypassPermissions mode skips the prompt')
    : withoutRule('ask', 'no rule matches');
}
