import type { Cause } from '../../model/api.d.ts';
import { verdictOf } from '../../model/entry.ts';
import { type Place, positionOf, type Rule, type Settings } from '../../model/settings.ts';
import type { Lock } from '../../project/lock.ts';
import { cachedFor, groupBy } from '../../util/collections.ts';
import type { Difference, Pair, Shown } from './pair.ts';

/** How many changed rules are taken out in turn, to find one that acts without deciding, as a negation does. */
const MOST_SUSPECTS = 50;

const entriesByName = cachedFor((lock: Lock) =>
  groupBy(lock.entries, (entry) =>
    entry.kind === 'rule' ? `${entry.file} ${verdictOf(entry)} ${entry.text}` : `${entry.file} ${entry.at}`,
  ),
);

export function causeAt(side: Cause['side'], place: Place, text: string, evidence: string | undefined): Cause {
  return { text, file: place.file.path, line: positionOf(place).line, side, evidence };
}

/** `key` and `value` find the lock's evidence, where `init` wrote the setting. */
export function settingCause(pair: Pair, side: Cause['side'], place: Place, key: string, value?: unknown): Cause {
  const { lock } = pair[side];
  const entries = lock && entriesByName(lock).get(`${place.file.path} ${key}`);
  return causeAt(side, place, key, entries?.find((entry) => entry.kind === 'key' && entry.value === value)?.evidence);
}

const nameOf = ({ verdict, text }: Rule): string => `${verdict} ${text}`;
const namesIn = cachedFor(({ rules }: Settings) => new Set(rules.map(nameOf)));
const rulesIn = cachedFor(({ rules }: Settings) => new Set(rules));

/** Makes the function that finds the rule responsible for a difference. It gives one object for one rule. */
export function ruleFinder(pair: Pair): (difference: Difference) => Cause | undefined {
  const { agent, before, after, context } = pair;
  const sideOf = (rule: Rule): Cause['side'] => (rulesIn(after).has(rule) ? 'head' : 'base');
  const isChanged = (rule: Rule | undefined): boolean =>
    rule !== undefined && !namesIn(sideOf(rule) === 'head' ? before : after).has(nameOf(rule));
  const causeOf = cachedFor((rule: Rule): Cause => {
    const { lock } = pair[sideOf(rule)];
    const [entry] = (lock && entriesByName(lock).get(`${rule.file.path} ${nameOf(rule)}`)) ?? [];
    return causeAt(sideOf(rule), rule, rule.text, entry?.evidence);
  });
  const without = cachedFor((rule: Rule) =>
    agent.amend(sideOf(rule) === 'head' ? after : before, new Map([[rule, []]])),
  );
  const suspects = [...after.rules, ...before.rules].filter(isChanged).slice(0, MOST_SUSPECTS);
  const actsOn = (rule: Rule, shown: Shown): boolean =>
    agent.decide(without(rule), shown.call, context).verdict !==
    (sideOf(rule) === 'head' ? shown.after : shown.before).verdict;

  return (difference) => {
    if (!difference.call) return difference.doubt.rule && causeOf(difference.doubt.rule);
    const deciding = [difference.after.rule, difference.before.rule];
    const rule =
      deciding.find(isChanged) ??
      difference.doubt?.rule ??
      suspects.find((each) => actsOn(each, difference)) ??
      deciding.find(Boolean);
    return rule && causeOf(rule);
  };
}
