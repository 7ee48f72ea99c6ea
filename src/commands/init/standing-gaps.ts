import { MODE_PATH } from '../../agents/claude/settings/mode.ts';
import type { Policy } from '../../model/policy.ts';
import { defeats, withinPlan } from './defeats.ts';
import { SANDBOX_SWITCH } from './drift.ts';
import type { Generated } from './generate.ts';

/** Ways in which settings that are up to date still fall short of the policy, since `init` leaves what people wrote. */
export function standingGaps(
  { agent, merged, planned, actual, lossWarnings }: Generated,
  policy: Policy,
  isLocal: boolean,
): string[] {
  const allowed = new Map([...withinPlan(policy, planned, actual)].filter(([, { verdict }]) => verdict === 'allow'));
  // A looser mode shows in the files that it opens, and a sandbox that is off is drift.
  const keys = merged.overridden.filter(({ entry }) => ![MODE_PATH.join('.'), SANDBOX_SWITCH].includes(entry.at));
  return [
    ...lossWarnings,
    // The team's allows nearly always reach beyond one person's task.
    ...(isLocal ? [] : defeats(agent, planned, allowed)),
    ...keys.map(
      ({ entry, value }) =>
        `"${entry.at}" is ${value} in ${entry.file}. It should be ${entry.value}, ${entry.evidence}.`,
    ),
  ];
}
