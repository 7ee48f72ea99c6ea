import { callToJson, isPathKind } from '../../model/call.ts';
import type { Entry } from '../../model/entry.ts';
import type { Answer } from '../../model/live.ts';
import { isLooser } from '../../model/verdict.ts';
import { isAbsolute, relativeInside } from '../../util/paths.ts';
import { ruleJson } from '../shared/decisions.ts';
import { isMet, samplesOf } from './predict.ts';
import {
  type Candidate,
  type Outcome,
  type Probe,
  type ProbeJson,
  STATUSES,
  type Status,
  type Trial,
} from './types.ts';

function statusOf(probe: Probe, answer: Answer | undefined): Status {
  if (!answer?.verdict) return !isMet(probe) ? 'fail' : answer ? 'unprobed' : 'pass';
  if (!probe.expected.includes(answer.verdict)) return 'fail';
  const { verdict, certain } = probe.decision;
  return (certain ? answer.verdict === verdict : !isLooser(answer.verdict, verdict)) ? 'pass' : 'differs';
}

export function outcomeOf(
  { subject, probes }: Trial,
  { agent, context }: Candidate,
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
    status: samples[0]?.status ?? 'unprobed',
    ...('test' in subject ? subject : { rule: ruleJson(subject.rule, entries) }),
    calls: probes.length,
    wrong: probes.filter((probe) => !isMet(probe)).length,
    probes: samples,
  };
}
