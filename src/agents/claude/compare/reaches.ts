// What Claude Code's path rules match, in the form that `compare` reasons about.

import type { Verdict } from '../../../model/verdict.ts';
import { pathAutomaton } from '../../../patterns/automaton.ts';
import { type Glob, literalSteps } from '../../../patterns/glob.ts';
import { cachedFor, getOrCreate } from '../../../util/collections.ts';
import { isNegation, type PathTool, type RuleList, ruleLists } from '../paths/match.ts';
import { patternOf } from '../paths/pattern.ts';
import type { ClaudeRule } from '../rule.ts';
import type { Session } from '../session.ts';
import type { Reach } from './sides.ts';

export function under(base: string, glob: Glob): Glob {
  return { ...glob, steps: [...literalSteps(base), ...glob.steps] };
}

const reachCache = cachedFor((_: ClaudeRule) => new Map<string, Reach>());

const reachesIn = cachedFor(({ base, rules }: RuleList): Reach[] => {
  const negations = rules.filter(isNegation);
  return rules
    .filter((rule) => !isNegation(rule) && patternOf(rule).line !== undefined)
    .map((rule) => {
      const patterns = [rule, ...negations.filter(({ range }) => range.offset > rule.range.offset)].map(patternOf);
      const key = `${base}\0${patterns.map(({ line }) => line).join('\0')}`;
      return getOrCreate(reachCache(rule), key, () => {
        const [glob, ...except] = patterns.map((pattern) => pattern.glob && under(base, pattern.glob));
        const isRegular = glob && except.every((each) => each !== undefined);
        return { rule, key, glob, shapes: isRegular ? [pathAutomaton(glob, except)] : undefined };
      });
    });
});

export function reachesOf(session: Session, tools: readonly PathTool[], verdict: Verdict): readonly Reach[] {
  let reaches: Reach[] = [];
  for (const tool of tools) {
    for (const list of ruleLists(session, tool, verdict)) reaches = reaches.concat(reachesIn(list));
  }
  return reaches;
}
