import type { Rule } from '../../../model/settings.ts';
import { applyEdits, lineEndOf, type TextEdit } from '../../../util/source-file.ts';
import { removalOf } from '../config/rewrite.ts';
import { DECISIONS, isCommandRule, parseCommandRuleText, patternText } from './rule.ts';

/**
 * `Agent.rewrite` for a `prefix_rule`. Each new rule is a copy of the call, so its justification and examples stay.
 * A rule that a loop or a variable makes is left to a person.
 */
export function rewriteCommandRule(rule: Rule, texts: readonly string[]): TextEdit[] | undefined {
  if (!isCommandRule(rule) || !rule.written) return undefined;
  const { file, range, written } = rule;
  if (texts.length === 0) return [removalOf(file.text, range)];
  const calls: string[] = [];
  for (const text of texts) {
    const fresh = parseCommandRuleText(text);
    if (!fresh) return undefined;
    const changes = [
      { place: written.pattern, from: patternText(rule.pattern), to: patternText(fresh.pattern) },
      { place: written.decision, from: `"${DECISIONS[rule.verdict]}"`, to: `"${DECISIONS[fresh.verdict]}"` },
    ].filter(({ from, to }) => from !== to);
    const edits = changes.flatMap(({ place, to }) =>
      place ? [{ offset: place.offset - range.offset, length: place.length, text: to }] : [],
    );
    if (edits.length < changes.length) return undefined;
    calls.push(applyEdits(file.text.slice(range.offset, range.offset + range.length), edits));
  }
  return [{ ...range, text: calls.join(lineEndOf(file.text)) }];
}
