// Turns the outcomes of logged calls into the figures that `perms stats` reports: by run, agent and week, and replayed.

import type { Decision } from '../model/agent.ts';
import type { Outcome } from '../model/log.ts';
import type { AgentId } from '../model/settings.ts';
import { stricter, type Verdict } from '../model/verdict.ts';
import { compareText, groupBy, sumOf } from '../util/collections.ts';
import { mondayOf } from './time.ts';
import type { Counts, Replay, StatsResult, Summary } from './types.ts';

export type Outcomes = Record<Outcome, number>;

export function noOutcomes(): Outcomes {
  return { allowed: 0, approved: 0, refused: 0, denied: 0, unanswered: 0, ran: 0 };
}

export function countsOf({ approved, refused, denied, unanswered, ran }: Outcomes): Counts {
  const approvals = approved === 0 && ran > 0 ? null : approved;
  return { approvals, refusals: refused, denials: denied, unanswered, unrecorded: ran };
}

/** How often a call was stopped, by a prompt or by a rule. */
export function stopsIn({ approved, refused, denied, unanswered }: Outcomes): number {
  return approved + refused + denied + unanswered;
}

export interface Run {
  readonly agent: AgentId;
  start: number;
  readonly outcomes: Outcomes;
  interruptions: number;
  followUps: number;
}

function summaryOf(runs: readonly Run[]): Summary {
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

type Today = Verdict | 'uncertain';

/** A patch to several files gets the strictest of their verdicts. */
function todayOf(decisions: readonly Decision[]): Today {
  const verdict = decisions.map((each) => each.verdict).reduce(stricter, 'allow');
  const isCertain = decisions.length > 0 && decisions.every(({ certain }) => certain);
  return verdict === 'allow' && !isCertain ? 'uncertain' : verdict;
}

/** Counts calls by what happened to them, and by what today's rules would do. */
export class Replayer {
  private readonly table = new Map<string, number>();

  add(outcome: Outcome, decisions: readonly Decision[]): void {
    for (const key of [outcome, `${outcome} ${todayOf(decisions)}`])
      this.table.set(key, (this.table.get(key) ?? 0) + 1);
  }

  result(): Replay {
    const calls = (outcome: Outcome, today?: Today): number =>
      this.table.get(today ? `${outcome} ${today}` : outcome) ?? 0;
    const prompts = (today?: Today): number => calls('approved', today) + calls('refused', today);
    return {
      prompts: prompts(),
      saved: prompts('allow'),
      stillAsked: prompts('ask'),
      nowDenied: prompts('deny'),
      uncertain: prompts('uncertain'),
      refusedNowAllowed: calls('refused', 'allow'),
      deniedNowAllowed: calls('denied', 'allow'),
      allowedNowAsked: calls('allowed', 'ask'),
      allowedNowDenied: calls('allowed', 'deny'),
      unanswered: calls('unanswered'),
      unansweredNowAllowed: calls('unanswered', 'allow'),
      unrecorded: calls('ran'),
      unrecordedNowAsked: calls('ran', 'ask'),
      unrecordedNowDenied: calls('ran', 'deny'),
    };
  }
}
