import { type Entry, entryOfRule } from '../core/entry.ts';
import type { Origin } from '../core/policy.ts';
import { positionOf, type Rule } from '../core/settings.ts';
import type { Verdict } from '../core/verdict.ts';

export interface RuleJson {
  readonly text: string;
  readonly verdict: Verdict;
  readonly file: string;
  readonly line: number;
  /** Present where `perms init` wrote the rule. */
  readonly origin?: Origin;
  readonly evidence?: string;
}

export function ruleJson(rule: Rule, entries: readonly Entry[]): RuleJson {
  const entry = entryOfRule(rule, entries);
  const written = { text: rule.text, verdict: rule.verdict, file: rule.file.path, line: positionOf(rule).line };
  return entry ? { ...written, origin: entry.origin, evidence: entry.evidence } : written;
}
