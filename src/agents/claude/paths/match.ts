import type { Context } from '../../../model/agent.ts';
import type { Verdict } from '../../../model/verdict.ts';
import { foldedNames, foldGlob } from '../../../patterns/glob.ts';
import { type GlobMatch, indexGlobs } from '../../../patterns/indexes.ts';
import { cachedFor, getOrCreate, groupBy, uniqueBy } from '../../../util/collections.ts';
import { relativeInside } from '../../../util/paths.ts';
import { userFolder } from '../locations.ts';
import type { ClaudeRule } from '../rule.ts';
import { rulesFor, type Session } from '../session.ts';
import { anchoredOf, anchorOf, ruleSpelling } from './anchor.ts';
import { irregularMatcher, patternOf } from './pattern.ts';

export type PathTool = 'Edit' | 'Read';

/** Rules that act as one gitignore file: those of one list and one settings file that share an anchor. */
export interface RuleList {
  /** Absolute, as rules spell it. */
  readonly base: string;
  readonly rules: readonly ClaudeRule[];
}

const placeOf = cachedFor((context: Context) => [context.cwd, context.home, userFolder(context)].join('\0'));

/** Kept by place and not by session, so that every mode shares the lists and their indexes. */
const listsByPlace = cachedFor((_: readonly ClaudeRule[]) => new Map<string, RuleList[]>());
const NO_LISTS: readonly RuleList[] = [];

export function ruleLists(session: Session, tool: PathTool, verdict: Verdict): readonly RuleList[] {
  const all = rulesFor(session, tool, verdict);
  if (all.length === 0) return NO_LISTS;
  return getOrCreate(listsByPlace(all), placeOf(session.context), () => {
    const groups = groupBy(all, (rule) => `${anchoredOf(rule).kind} ${rule.file.path}`);
    return [...groups.values()].map((rules) => ({
      base: ruleSpelling(anchorOf(rules[0] as ClaudeRule, session.context).base),
      // A repeated allow keeps its first place, so it does not undo a negation between the two.
      rules: verdict === 'allow' && rules.some(isNegation) ? uniqueBy(rules, (rule) => rule.content) : rules,
    }));
  });
}

export function isNegation(rule: ClaudeRule): boolean {
  return anchoredOf(rule).pattern.startsWith('!');
}

const matcherOf = cachedFor(({ rules }: RuleList) => {
  const regular = indexGlobs(
    rules.flatMap((rule) => {
      const { glob } = patternOf(rule);
      return glob ? [[foldGlob(glob), rule] as const] : [];
    }),
  );
  const irregular = rules.flatMap((rule) => {
    const { glob, line } = patternOf(rule);
    return glob || line === undefined ? [] : [{ rule, depthsOf: irregularMatcher(line) }];
  });
  if (irregular.length === 0) return regular;
  return (names: readonly string[]): GlobMatch<ClaudeRule>[] =>
    [...regular(names), ...irregular.map(({ rule, depthsOf }) => ({ value: rule, depths: depthsOf(names) }))]
      .filter(({ depths }) => depths.length > 0)
      .sort((a, b) => a.value.range.offset - b.value.range.offset);
});

/** The `Edit(…)` or `Read(…)` rules of one verdict that bind an absolute path. */
export function pathRulesMatching(session: Session, tool: PathTool, verdict: Verdict, path: string): ClaudeRule[] {
  const found: ClaudeRule[] = [];
  for (const list of ruleLists(session, tool, verdict)) {
    const relative = relativeInside(list.base, ruleSpelling(path));
    const matches = relative ? matcherOf(list)(foldedNames(relative)) : [];
    if (matches.length > 0) found.push(...afterNegations(matches));
  }
  return found;
}

/** At each depth the last matching line decides, and nothing comes back out of a folder that is matched. */
function afterNegations(matches: readonly GlobMatch<ClaudeRule>[]): ClaudeRule[] {
  if (!matches.some(({ value }) => isNegation(value))) return matches.map(({ value }) => value);
  return matches
    .filter(({ value, depths }, index) => {
      if (isNegation(value)) return false;
      const spared = matches.slice(index + 1).flatMap((later) => (isNegation(later.value) ? later.depths : []));
      return depths.some((depth) => !spared.includes(depth));
    })
    .map(({ value }) => value);
}
