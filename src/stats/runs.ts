import type { Outcome } from '../model/log.ts';
import type { AgentId } from '../model/settings.ts';
import { compareText, groupBy, sumOf } from '../util/collections.ts';
import { countsOf, noOutcomes, type Outcomes } from './counts.ts';
import { mondayOf } from './time.ts';
import type { StatsResult, Summary } from './types.ts';

export interface Run {
  readonly agent: AgentId;
  start: number;
  readonly outcomes: Outcomes;
  interruptions: number;
  followUps: number;
}

export function summaryOf(runs: readonly Run[]): Summary {
  const outcomes = noOutcomes();
  for (const key of Object.keys(outcomes) as Outcome[]) outcomes[key] = sumOf(runs, (run) => run.outcomes[key]);
  const steppedIn = runs.filter(
    (run) => run.outcomes.approved + run.outcomes.refused + run.interruptions + run.followUps > 0,
  ).length;
  return {
    runs: runs.length,
    steppedIn,
    // Rounded down, so that it never overstates the trust earned.
    oneIn: steppedIn === 0 ? null : Math.floor((10 * runs.length) / steppedIn) / 10,
    calls: sumOf(Object.values(outcomes), (amount) => amount),
    ...countsOf(outcomes),
    interruptions: sumOf(runs, (run) => run.interruptions),
    followUps: sumOf(runs, (run) => run.followUps),
  };
}

export function summariesOf(runs: readonly Run[]): Pick<StatsResult, 'total' | 'agents' | 'weeks'> {
  return {
    total: summaryOf(runs),
    agents: [...groupBy(runs, ({ agent }) => agent)].map(([agent, own]) => ({ agent, ...summaryOf(own) })),
    weeks: [...groupBy(runs, ({ start }) => mondayOf(start))]
      .sort(([a], [b]) => compareText(a, b))
      .map(([week, own]) => ({ week, ...summaryOf(own) })),
  };
}
