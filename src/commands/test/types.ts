import type { AgentChoice } from '../../agents/index.ts';
import type { Agent, Context, Decision } from '../../model/agent.ts';
import type { CommonOptions, RuleJson } from '../../model/api.d.ts';
import type { Call, CallJson } from '../../model/call.ts';
import type { AgentId, Rule, Settings } from '../../model/settings.ts';
import type { Snapshot } from '../../model/snapshot.ts';
import type { Verdict } from '../../model/verdict.ts';

export interface LiveOptions {
  /** By default each agent's usual name, on `PATH`. */
  readonly binaries?: Partial<Record<AgentId, string | undefined>>;
  /** For each start of an agent. */
  readonly timeoutSeconds?: number | undefined;
  readonly signal?: AbortSignal | undefined;
}

export interface TestOptions extends CommonOptions {
  readonly agent?: AgentChoice | undefined;
  /** Also asks the installed agents. */
  readonly live?: LiveOptions | undefined;
}

/** One agent, with the team's settings. */
export interface Candidate {
  readonly agent: Agent;
  readonly settings: Settings;
  readonly snapshot: Snapshot;
  readonly context: Context;
}

/** One call, with what it should get and what `decide` gives it. */
export interface Probe {
  readonly call: Call;
  readonly mode: string | undefined;
  readonly expected: readonly Verdict[];
  readonly decision: Decision;
}

/** A test from the config, or a rule, with all the calls that it stands for under one agent. */
export interface Trial {
  readonly subject: { readonly test: TestJson } | { readonly rule: Rule };
  readonly probes: readonly Probe[];
}

export interface TestJson {
  readonly call: CallJson;
  readonly expect: readonly Verdict[];
  readonly mode?: string | undefined;
  readonly reason?: string | undefined;
  readonly file: string;
  readonly line: number;
}

/** `differs`: the real verdict is an expected one, but not the predicted one. */
export const STATUSES = ['fail', 'differs', 'pass', 'unprobed'] as const;
export type Status = (typeof STATUSES)[number];

export interface ProbeJson {
  readonly call: CallJson;
  readonly mode?: string | undefined;
  readonly status: Status;
  readonly expected: readonly Verdict[];
  readonly predicted: Verdict;
  readonly certain: boolean;
  readonly reason: string;
  readonly rule: RuleJson | null;
  readonly real?: Verdict | undefined;
  /** Why the real agent gave no verdict. */
  readonly unprobed?: string | undefined;
}

export interface Outcome {
  readonly agent: AgentId;
  readonly status: Status;
  /** What is tested: one of these two. */
  readonly test?: TestJson | undefined;
  readonly rule?: RuleJson | undefined;
  /** How many calls were predicted, and how many of those get a verdict that is not expected. */
  readonly calls: number;
  readonly wrong: number;
  /** One call for each way in which they are decided, failures first. These are what the real agent gets. */
  readonly probes: readonly ProbeJson[];
}

export interface TestResult {
  readonly version: 1;
  readonly isLive: boolean;
  readonly agents: readonly { readonly agent: AgentId; readonly version?: string | undefined }[];
  readonly results: readonly Outcome[];
  readonly summary: Readonly<Record<Status, number>>;
  readonly notes: readonly string[];
}
