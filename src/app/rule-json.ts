import type { RuleJson } from '../core/api.d.ts';
import { type Entry, entryOfRule } from '../core/entry.ts';
import { positionOf, type Rule } from '../core/settings.ts';

export function ruleJson(rule: Rule, entries: readonly Entry[]): RuleJson {
  const entry = entryOfRule(rule, entries);
  const written = { text: rule.text, verdict: rule.verdict, file: rule.file.path, line: positionOf(rule).line };
  return entry ? { ...written, origin: entry.origin, evidence: entry.evidence } : written;
}
