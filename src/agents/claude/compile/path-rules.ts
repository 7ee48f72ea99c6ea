import type { Loss } from '../../../model/agent.ts';
import type { RuleEntry } from '../../../model/entry.ts';
import type { PathEntry, PathPattern } from '../../../model/policy.ts';
import { pathAutomaton } from '../../../patterns/automaton.ts';
import { patternGlob } from '../../../patterns/path-pattern.ts';
import { regions } from '../../../patterns/regions.ts';
import { isInHome } from '../../../policy/lookup.ts';
import { count } from '../../../util/words.ts';
import { spellPattern } from '../settings/gitignore.ts';
import { patternOf, splitAnchor } from '../settings/path-rule.ts';
import type { ClaudeRule } from '../settings/rule.ts';

function ruleText(entry: PathEntry): string {
  const { text } = spellPattern(entry.pattern);
  // Only an unanchored pattern can have exceptions, and the sandbox enforces a `**/` deny on reading at every depth.
  const isUnanchored = isInHome(entry) || (entry.access === 'read' && text.startsWith('**/'));
  return `${entry.access === 'edit' ? 'Edit' : 'Read'}(${isUnanchored ? '' : '/'}${text})`;
}

function negationText(pattern: PathPattern): string {
  const { text } = spellPattern(pattern);
  // Claude Code drops a last `/**`, and a spared folder spares nothing in it.
  return `Read(!${/^\*\*\/[^/]+$/.test(text) ? text.slice(3) : `/${text.replace(/\/\*\*$/, '/**/*')}`})`;
}

/** Whether an exception that comes after a person's rule would take anything out of it. */
function cutsInto(exception: PathPattern, rule: ClaudeRule): boolean {
  if (rule.tool !== 'Read' || rule.verdict !== 'deny' || splitAnchor(rule.content ?? '/').kind !== 'current')
    return false;
  const { glob, negated } = patternOf(rule);
  if (negated || !glob) return !negated;
  const avoid = [pathAutomaton(glob, [patternGlob(exception)])];
  return !regions({ of: 'paths', within: [pathAutomaton(glob)], avoid, split: [] }).next().done;
}

export function pathRules(
  wanted: readonly PathEntry[],
  file: string,
  kept: readonly ClaudeRule[],
): { entries: RuleEntry[]; losses: Loss[] } {
  const inexact = wanted.filter(({ pattern }) => !spellPattern(pattern).isExact);
  const paths = wanted.filter((entry) => entry.verdict !== 'allow' || !inexact.includes(entry));
  const theirs = kept.filter((rule) => rule.file.path === file);
  const theirDenies = new Set(theirs.filter(({ verdict }) => verdict === 'deny').map(({ text }) => text));
  const excepting = paths.filter((entry) => entry.except?.length && !theirDenies.has(ruleText(entry)));
  const leads = excepting.some(({ except = [] }) => except.some((each) => theirs.some((rule) => cutsInto(each, rule))));

  const entryOf = (entry: PathEntry, text: string): RuleEntry => ({
    kind: 'rule',
    file,
    at: `permissions.${entry.verdict}`,
    text,
    ...entry.reason,
    ...(leads && excepting.includes(entry) && { leads }),
  });
  const entries = paths.flatMap((entry) => {
    const later = excepting.slice(excepting.indexOf(entry) + 1).flatMap(({ except = [] }) => except);
    const exceptions = excepting.includes(entry) ? (entry.except ?? []).filter((each) => !later.includes(each)) : [];
    return [
      { ...entryOf(entry, ruleText(entry)), [entry.access]: entry.pattern },
      ...exceptions.map((each) => ({ ...entryOf(entry, negationText(each)), evidence: 'stays readable' })),
    ];
  });
  const message = `No rule can name ${count(inexact.length, 'path')} exactly, so ${inexact.length === 1 ? 'it falls' : 'they fall'} to the safe side`;
  return {
    entries,
    losses: inexact.length > 0 ? [{ message, isGrave: true, paths: inexact.map(({ pattern }) => pattern) }] : [],
  };
}
