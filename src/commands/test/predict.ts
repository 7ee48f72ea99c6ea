import { MODES } from '../../agents/claude/settings/mode.ts';
import { VERDICTS, type Verdict } from '../../model/verdict.ts';
import { uniqueBy } from '../../util/collections.ts';
import { type BoundaryTest, EVERY_MODE } from './read-tests.ts';
import type { Candidate, Probe } from './types.ts';

/** Enough to show each way in which a glob is decided, and few enough to put to a real agent. */
const MOST_SAMPLES = 12;

function modesOf({ mode }: BoundaryTest, { agent }: Candidate): readonly (string | undefined)[] {
  if (agent.id !== 'claude') return [undefined];
  return mode === EVERY_MODE ? MODES : [mode];
}

/** Not every agent can refuse an edit. Its strictest verdict then stands for a deny. */
function expectedOf({ call, expect }: BoundaryTest, { agent }: Candidate): readonly Verdict[] {
  if (!expect.includes('deny') || (call.kind !== 'edit' && call.kind !== 'write')) return expect;
  return VERDICTS.filter((verdict) => expect.includes(verdict) || verdict === agent.deniedEdit);
}

export function probesOf(test: BoundaryTest, targets: readonly string[], candidate: Candidate): Probe[] {
  const { agent, settings } = candidate;
  const expected = expectedOf(test, candidate);
  return modesOf(test, candidate).flatMap((mode) => {
    const context = { ...candidate.context, mode };
    return targets.map((target) => {
      const call = { ...test.call, target };
      return { call, mode, expected, decision: agent.decide(settings, call, context) };
    });
  });
}

/** An uncertain verdict is the loosest that the agent might give, so it never passes for a stricter one. */
export function isMet({ expected, decision }: Probe): boolean {
  return expected.includes(decision.verdict);
}

/** One probe for each mode, verdict and deciding rule, failures first. */
export function samplesOf(probes: readonly Probe[]): Probe[] {
  const distinct = uniqueBy(probes, ({ mode, decision }) => `${mode} ${decision.verdict} ${decision.rule?.text}`);
  const ofEachMode = uniqueBy(distinct, ({ mode }) => mode);
  return [...new Set([...distinct.filter((probe) => !isMet(probe)), ...ofEachMode, ...distinct])].slice(
    0,
    MOST_SAMPLES,
  );
}
