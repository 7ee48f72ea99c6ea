import type { Decision } from '../model/agent.ts';
import type { Outcome } from '../model/log.ts';
import { stricter, type Verdict } from '../model/verdict.ts';
import type { Replay } from './types.ts';

type Today = Verdict | 'uncertain';

/** A patch to several files gets the strictest of their verdicts. */
function todayOf(decisions: readonly Decision[]): Today {
  const verdict = decisions.map((each) => each.verdict).reduce(stricter, 'allow');
  const isCertain = decisions.length > 0 && decisions.every(({ certain }) => certain);
  return verdict === 'allow' && !isCertain ? 'uncertain' : verdict;
}

/** What happened to calls, against what would happen today. */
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
