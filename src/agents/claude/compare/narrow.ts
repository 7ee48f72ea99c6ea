// Lint asks about one rule after another. Leaving out the rules far from it keeps each answer quick in a long list.
import type { Context } from '../../../model/agent.ts';
import { pathAutomaton } from '../../../patterns/automaton.ts';
import { indexByOverlap } from '../../../patterns/indexes.ts';
import { cachedFor } from '../../../util/collections.ts';
import { anchorOf, ruleSpelling } from '../paths/anchor.ts';
import { patternOf } from '../paths/pattern.ts';
import type { ClaudeRule } from '../rule.ts';
import type { Session } from '../session.ts';
import type { ClaudeSettings } from '../settings.ts';
import { under } from './reaches.ts';

/** With more changed rules than this, or fewer in all, narrowing costs more than it saves. */
const FEW = 8;

export function isOfPaths({ tool }: ClaudeRule): boolean {
  return tool === 'Edit' || tool === 'Read';
}

/** The rules that the two do not share. Settings that were read apart share none. */
export function loneRules({ rules: before }: ClaudeSettings, { rules: after }: ClaudeSettings): ClaudeRule[] {
  const most = Math.min(before.length, after.length);
  let [start, end] = [0, 0];
  while (start < most && before[start] === after[start]) start++;
  while (start + end < most && before[before.length - 1 - end] === after[after.length - 1 - end]) end++;
  const lone = new Set(before.slice(start, before.length - end));
  for (const rule of after.slice(start, after.length - end)) if (!lone.delete(rule)) lone.add(rule);
  return [...lone];
}

/** An exception, or a pattern that cannot be reasoned about, is near everything. */
const prefixesIn = cachedFor((context: Context) =>
  cachedFor((rule: ClaudeRule): string => {
    const { glob, negated } = patternOf(rule);
    return glob && !negated ? pathAutomaton(under(ruleSpelling(anchorOf(rule, context).base), glob)).prefix : '';
  }),
);

const finderOf = cachedFor(({ settings, context }: Session) =>
  indexByOverlap(settings.rules.filter(isOfPaths), prefixesIn(context)),
);

/** The sessions with only the path rules that can match a path that a changed one does. No other bears on the change. */
export function narrowedTo(changed: readonly ClaudeRule[], sessions: readonly [Session, Session]): readonly Session[] {
  const [before] = sessions;
  if (changed.length > FEW || before.settings.rules.length <= FEW) return sessions;
  const near = new Set(changed.concat(...changed.map(prefixesIn(before.context)).map(finderOf(before))));
  return sessions.map(({ settings, ...rest }) => ({
    ...rest,
    settings: { ...settings, rules: settings.rules.filter((rule) => near.has(rule)) },
  }));
}
