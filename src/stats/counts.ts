// The figures that `perms stats` reports, worked out from the outcomes of logged calls.
import type { Decision } from '../model/agent.ts';
import type { Outcome } from '../model/log.ts';
import type { AgentId } from '../model/settings.ts';
import { stricter, type Verdict } from '../model/verdict.ts';
import { compareText, groupBy, sumOf } from '../util/collections.ts';
import { mondayOf } from './time.ts';

export interface Counts {
  /** Null where the logs do not say whether calls were approved, and show no approval. */
  readonly approvals: number | null;
  readonly refusals: number;
  readonly denials: number;
  /** Calls that needed a person where there was none. */
  readonly unanswered: number;
  /** Calls that ran, with no record of whether someone was asked. With any, `approvals` is a lower bound. */
  readonly unrecorded: number;
}

export interface Summary extends Counts {
  readonly runs: number;
  /** Runs with an approval, a refusal, an interruption or a follow-up. */
  readonly steppedIn: number;
  /** The N of "1 run in N". Null where nobody stepped in. */
  readonly oneIn: number | null;
  readonly calls: number;
  readonly interruptions: number;
  readonly followUps: number;
}

export interface PlaceRow extends Counts {
  readonly name: string;
}

export interface Suggestion {
  readonly kind: 'allow' | 'test-first' | 'instructions' | 'drop-allow';
  /** A folder, a command, a tool or a rule. */
  readonly subject: string;
  readonly message: string;
  /** Text to merge into a file. */
  readonly entry?: { readonly file: string; readonly text: string };
}

/** `saved`, `stillAsked`, `nowDenied` and `uncertain` add up to `prompts`. */
export interface Replay {
  readonly prompts: number;
  readonly saved: number;
  readonly stillAsked: number;
  readonly nowDenied: number;
  readonly uncertain: number;
  /** Of the saved prompts, those that a person refused. */
  readonly refusedNowAllowed: number;
  readonly deniedNowAllowed: number;
  readonly allowedNowAsked: number;
  readonly allowedNowDenied: number;
  readonly unanswered: number;
  readonly unansweredNowAllowed: number;
  readonly unrecorded: number;
  readonly unrecordedNowAsked: number;
  readonly unrecordedNowDenied: number;
}

export interface StatsResult {
  readonly version: 1;
  readonly since: string | null;
  readonly branch: string | null;
  readonly logs: { readonly files: number; readonly brokenLines: number; readonly otherRuns: number };
  readonly total: Summary;
  readonly agents: readonly (Summary & { readonly agent: AgentId })[];
  /** By the Monday, in UTC, of the week in which each run began. */
  readonly weeks: readonly (Summary & { readonly week: string })[];
  readonly folders: readonly PlaceRow[];
  readonly commands: readonly PlaceRow[];
  readonly tools: readonly PlaceRow[];
  readonly suggestions: readonly Suggestion[];
  readonly replay?: Replay | undefined;
  readonly notes: readonly string[];
}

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
    // Rounded down, so that it never overstates how rarely a person stepped in.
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

type CurrentVerdict = Verdict | 'uncertain';

/** A patch to several files gets the strictest of their verdicts. */
function currentVerdict(decisions: readonly Decision[]): CurrentVerdict {
  const verdict = decisions.map((each) => each.verdict).reduce(stricter, 'allow');
  const isCertain = decisions.length > 0 && decisions.every(({ certain }) => certain);
  return verdict === 'allow' && !isCertain ? 'uncertain' : verdict;
}

/** Counts calls by what happened to them, and by what today's rules would do. */
export class Replayer {
  private readonly table = new Map<string, number>();

  add(outcome: Outcome, decisions: readonly Decision[]): void {
    for (const key of [outcome, `${outcome} ${currentVerdict(decisions)}`])
      this.table.set(key, (this.table.get(key) ?? 0) + 1);
  }

  result(): Replay {
    const calls = (outcome: Outcome, today?: CurrentVerdict): number =>
      this.table.get(today ? `${outcome} ${today}` : outcome) ?? 0;
    const prompts = (today?: CurrentVerdict): number => calls('approved', today) + calls('refused', today);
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
