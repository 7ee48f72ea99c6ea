import { type Agent, type Context, type Decision, withoutLinks } from '../../core/agent.ts';
import { groupBy } from '../../core/collections.ts';
import { PermsError } from '../../core/errors.ts';
import type { Policy, Verdicts } from '../../core/policy.ts';
import { editEntryFinder } from '../../core/policy-lookup.ts';
import { locationOf, type Settings } from '../../core/settings.ts';
import { isLooser, VERDICTS, type Verdict } from '../../core/verdict.ts';
import { count, sample } from '../../core/words.ts';

type Ruling = Pick<Decision, 'verdict' | 'rule' | 'reason'>;
export type Decisions = ReadonlyMap<string, Ruling>;

export function decideEdits(agent: Agent, settings: Settings, files: readonly string[], context: Context): Decisions {
  const linkless = withoutLinks(context);
  const decisions = new Map<string, Ruling>();
  // Neighbours are mostly decided alike, and share one object to save memory.
  let last: Ruling | undefined;
  for (const target of files) {
    const { verdict, rule, reason } = agent.decide(settings, { kind: 'edit', target }, linkless);
    if (last?.verdict !== verdict || last.rule !== rule || last.reason !== reason) last = { verdict, rule, reason };
    decisions.set(target, last);
  }
  return decisions;
}

export function verdictsOf(decisions: Decisions): Verdicts {
  return { get: (path) => decisions.get(path)?.verdict };
}

/** Holds the generated rules, on their own, against the policy. Returns the files that fell to the safe side. */
export function verify(agent: Agent, policy: Policy, decisions: Decisions): string[] {
  const entryFor = editEntryFinder(policy.paths);
  const overshot: string[] = [];
  let index = 0;
  for (const [path, { verdict, rule }] of decisions) {
    const fixed = entryFor(path)?.verdict;
    const wish = policy.scope?.wishes[index++];
    const worth = wish?.path === path ? wish.worth : {};
    const permitted: Verdict[] =
      fixed === 'deny'
        ? [agent.deniedEdit]
        : VERDICTS.filter((each) => each === (fixed ?? 'ask') || worth[each] !== undefined);
    if (isLooser(verdict, permitted[0] ?? 'ask')) {
      throw new PermsError(
        `the rules for ${agent.title} would ${verdict} ${path}${rule ? ` through ${rule.text}` : ''}, against the policy, so nothing was written`,
        'this is a fault in perms: please report it, with that path',
      );
    }
    if (!permitted.includes(verdict) && verdict === 'deny') overshot.push(path);
  }
  return overshot;
}

/** Where a person's rules or mode give a file another verdict than the plan does. */
export function defeats(agent: Agent, planned: Decisions, actual: Decisions): string[] {
  const relevant: [string, Ruling][] = [];
  for (const [path, ruling] of actual) {
    if ((ruling.verdict === 'allow') !== (planned.get(path)?.verdict === 'allow')) relevant.push([path, ruling]);
  }
  return [...groupBy(relevant, ([, { rule, reason }]) => rule ?? reason).values()].map((group) => {
    const { rule, reason, verdict } = (group[0] as [string, Ruling])[1];
    const cause = rule ? `${rule.text} in ${locationOf(rule)}` : `the mode (${reason})`;
    const files = `${count(group.length, 'file')} (${sample(
      group.map(([path]) => path),
      2,
    )})`;
    return verdict === 'allow'
      ? `The plan is defeated by ${cause}: ${agent.title} may edit ${files} that should ask.`
      : `The plan is defeated by ${cause}: it holds back ${files} that would be allowed.`;
  });
}

/** As `defeats`, for one person's task, beyond which the team's own allows usually reach. */
export function teamReach(agent: Agent, planned: Decisions, actual: Decisions): string[] {
  const beyond = new Map(
    [...actual].filter(
      ([path, { verdict, rule }]) =>
        verdict === 'allow' && planned.get(path)?.verdict !== 'allow' && rule?.file.scope === 'project',
    ),
  );
  const rules = [...groupBy(beyond.values(), ({ rule }) => rule?.text ?? '')]
    .sort((a, b) => b[1].length - a[1].length)
    .map(([text]) => text);
  const others = defeats(agent, planned, new Map([...actual].filter(([path]) => !beyond.has(path))));
  if (beyond.size === 0) return others;
  return [
    `The team's ${sample(rules)} reach${rules.length === 1 ? 'es' : ''} beyond your task: started at the root, ${agent.title} may also edit ${count(beyond.size, 'file')} (${sample([...beyond.keys()], 2)}).`,
    ...others,
  ];
}
