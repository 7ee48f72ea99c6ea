import { ruleExamples as claudeExamples } from '../../agents/claude/examples.ts';
import { ruleExamples as codexExamples } from '../../agents/codex/examples.ts';
import { type Context, withoutPrompts } from '../../model/agent.ts';
import type { RuleExamples } from '../../model/call.ts';
import { isPathKind } from '../../model/call.ts';
import type { AgentId, Rule } from '../../model/settings.ts';
import { isLooser, VERDICTS } from '../../model/verdict.ts';
import { cachedFor } from '../../util/collections.ts';
import { relativeInside } from '../../util/paths.ts';
import type { Candidate, Probe, Trial } from './types.ts';

const EXAMPLES: Record<AgentId, (settings: never, context: Context) => RuleExamples[]> = {
  claude: claudeExamples,
  codex: codexExamples,
};

/** For every rule that is written, also in a file that the agent drops. */
export const examplesOf = cachedFor(({ agent, settings, context }: Omit<Candidate, 'snapshot'>): RuleExamples[] =>
  EXAMPLES[agent.id](agent.amend(settings, new Map()) as never, context).map(({ rule, calls }) => ({
    rule,
    calls: calls.map(({ kind, target }) => ({
      kind,
      target: (isPathKind(kind) && relativeInside(context.root, target)) || target,
    })),
  })),
);

/** A rule that restricts has to hold. One that permits may rightly lose to another, so there the prediction counts. */
function isRestriction({ verdict, text }: Rule): boolean {
  return verdict !== 'allow' && !/^\w+\(!/.test(text);
}

/** One call for each rule. */
export function ruleTrials(candidate: Candidate): Trial[] {
  const { agent, settings, context } = candidate;
  return examplesOf(candidate).map(({ rule, calls }) => {
    // Where whatever no rule matches asks too, an ask rule would prove nothing.
    const here = agent.id === 'claude' && rule.verdict === 'ask' ? withoutPrompts(context) : context;
    const probes = calls.map((call): Probe => {
      const decision = agent.decide(settings, call, here);
      const loosest = isRestriction(rule) ? rule.verdict : decision.verdict;
      const mayBeStricter = isRestriction(rule) || !decision.certain;
      const expected = mayBeStricter ? VERDICTS.filter((verdict) => !isLooser(verdict, loosest)) : [loosest];
      return { call, mode: here.mode, expected, decision };
    });
    const telling = probes.find(({ decision }) => decision.rule?.text === rule.text) ?? probes[0];
    return { subject: { rule }, probes: telling ? [telling] : [] };
  });
}
