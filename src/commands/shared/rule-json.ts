import type { RuleJson } from '../../model/api.d.ts';
import { type Entry, entryOfRule } from '../../model/entry.ts';
import { positionOf, type Rule } from '../../model/settings.ts';

export function ruleJson(rule: Rule, entries: readonly Entry[]): RuleJson {
  const entry = entryOfRule(rule, entries);
  const written = { text: rule.text, verdict: rule.verdict, file: rule.file.path, line: positionOf(rule).line };
  return entry ? { ...written, origin: entry.origin, evidence: entry.evidence } : written;
}
