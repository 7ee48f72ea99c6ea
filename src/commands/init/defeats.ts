// Where what people wrote undoes the plan.
import type { Agent } from '../../model/agent.ts';
import type { Policy } from '../../model/policy.ts';
import { locationOf } from '../../model/settings.ts';
import { groupBy } from '../../util/collections.ts';
import { count, sample } from '../../util/words.ts';
import type { Decisions, Ruling } from './verify.ts';

/** Without a scope, the plan has no wish for a file that none of its rules matches. */
export function withinPlan({ isScoped }: Policy, planned: Decisions, actual: Decisions): Decisions {
  return isScoped ? actual : new Map([...actual].filter(([path]) => planned.get(path)?.rule));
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
    const paths = group.map(([path]) => path);
    const files = `${count(paths.length, 'file')} (${sample(paths, 2)})`;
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
