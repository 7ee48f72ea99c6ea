// Judges a boundary test: its probes' predicted verdicts, and any real ones, against what the test expects.

import type { RuleJson } from '../../model/api.d.ts';
import { type CallJson, callToJson, isPathKind } from '../../model/call.ts';
import { type Entry, ruleJson } from '../../model/entry.ts';
import type { Answer } from '../../model/live.ts';
import type { Session } from '../../model/session.ts';
import type { AgentId, Rule } from '../../model/settings.ts';
import { isLooser, type Verdict } from '../../model/verdict.ts';
import { isAbsolute, relativeInside } from '../../util/paths.ts';
import { isMet, type Probe, samplesOf } from './probes.ts';

/** A test from the config, or a rule, with all the calls that it stands for under one agent. */
export interface TestCase {
  readonly subject: { readonly test: TestJson } | { readonly rule: Rule };
  readonly probes: readonly Probe[];
}

interface TestJson {
  readonly call: CallJson;
  readonly expect: readonly Verdict[];
  readonly mode?: string | undefined;
  readonly reason?: string | undefined;
  readonly file: string;
  readonly line: number;
}

/** Worst first. `differs` means that the real verdict is one that the test expects, but not the predicted one. */
const STATUSES = ['fail', 'differs', 'pass', 'unprobed'] as const;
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
  /** Where the agent starts. Absent for the root. */
  readonly folder?: string | undefined;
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

function statusOf(probe: Probe, answer: Answer | undefined): Status {
  if (!answer?.verdict) return !isMet(probe) ? 'fail' : answer ? 'unprobed' : 'pass';
  if (!probe.expected.includes(answer.verdict)) return 'fail';
  const { verdict, certain } = probe.decision;
  return (certain ? answer.verdict === verdict : !isLooser(answer.verdict, verdict)) ? 'pass' : 'differs';
}

export function outcomeOf(
  { subject, probes }: TestCase,
  { agent, context, folder }: Session,
  entries: readonly Entry[],
  answers: ReadonlyMap<Probe, Answer> | undefined,
): Outcome {
  const rank = ({ status }: ProbeJson): number => STATUSES.indexOf(status);
  const samples = samplesOf(probes)
    .map((probe): ProbeJson => {
      const { call, mode, expected, decision } = probe;
      const answer = answers?.get(probe);
      const inHome = isPathKind(call.kind) && isAbsolute(call.target) && relativeInside(context.home, call.target);
      return {
        call: callToJson(inHome ? { ...call, target: `~/${inHome}` } : call),
        mode,
        status: statusOf(probe, answer),
        expected,
        predicted: decision.verdict,
        certain: decision.certain,
        reason: decision.reason,
        rule: decision.rule ? ruleJson(decision.rule, entries) : null,
        real: answer?.verdict,
        unprobed: answer?.unprobed,
      };
    })
    .sort((a, b) => rank(a) - rank(b));
  return {
    agent: agent.id,
    folder: folder || undefined,
    status: samples[0]?.status ?? 'unprobed',
    ...('test' in subject ? subject : { rule: ruleJson(subject.rule, entries) }),
    calls: probes.length,
    wrong: probes.filter((probe) => !isMet(probe)).length,
    probes: samples,
  };
}
