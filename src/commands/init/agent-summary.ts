import type { Agent, Compiled } from '../../model/agent.ts';
import { type Entry, identityOf, type KeyEntry, type RuleEntry, verdictOf } from '../../model/entry.ts';
import type { AgentSummary } from './types.ts';
import type { Decisions } from './verify.ts';

function rulesAmong(entries: readonly Entry[]): RuleEntry[] {
  return entries.filter((entry) => entry.kind === 'rule');
}

export function isMode(entry: Entry): entry is KeyEntry {
  return entry.kind === 'key' && entry.origin === 'mode';
}

/** The texts of the rules that the others lack. */
function rulesBeyond(entries: readonly Entry[], others: readonly Entry[]): string[] {
  const known = new Set(others.map(identityOf));
  return rulesAmong(entries).flatMap((entry) => (known.has(identityOf(entry)) ? [] : entry.text));
}

export function agentSummary(
  { id, title }: Agent,
  { entries, losses }: Compiled,
  actual: Decisions,
  owned: { before: readonly Entry[]; after: readonly Entry[] },
  outputFolders: readonly string[],
): AgentSummary {
  const files = { allow: 0, ask: 0, deny: 0 };
  let openWithoutPrompts = 0;
  for (const { verdict, rule } of actual.values()) {
    files[verdict]++;
    if (verdict !== 'allow' && (rule?.verdict ?? 'allow') === 'allow') openWithoutPrompts++;
  }
  const mode = owned.after.find(isMode);
  return {
    agent: id,
    title,
    files,
    openWithoutPrompts,
    mode: mode && String(mode.value),
    rules: rulesAmong(entries).map((entry) => ({
      text: entry.text,
      verdict: verdictOf(entry),
      origin: entry.origin,
      evidence: entry.evidence,
    })),
    losses: losses.map(({ message, paths }) => ({ message, paths })),
    outputFolders,
    added: rulesBeyond(owned.after, owned.before),
    removed: rulesBeyond(owned.before, owned.after),
  };
}
