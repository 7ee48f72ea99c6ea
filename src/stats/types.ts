// What `perms stats` returns, and prints with `--format json`.
import type { AgentId } from '../model/settings.ts';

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
