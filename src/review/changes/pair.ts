import type { Agent, Context, Decision, Doubt } from '../../model/agent.ts';
import type { Cause } from '../../model/api.d.ts';
import type { Call } from '../../model/call.ts';
import type { Settings } from '../../model/settings.ts';
import type { Effect, Side } from '../types.ts';

/** One agent, started in one folder, before and after a change. */
export interface Pair<Loaded extends Settings = Settings> {
  readonly agent: Agent<Loaded>;
  readonly base: Side;
  readonly head: Side;
  /** From the root. */
  readonly folder: string;
  readonly context: Context;
  readonly before: Loaded;
  readonly after: Loaded;
}

/** A call that is, or may be, decided differently. */
export interface Shown {
  readonly effect: Effect;
  readonly call: Call;
  readonly before: Decision;
  readonly after: Decision;
  /** An existing file or a known command, and not an example made from a pattern. */
  readonly exists?: boolean;
  /** What a risky command does. */
  readonly does?: string | undefined;
  readonly doubt?: Doubt;
}

/** A doubt with no call to show for it. */
export interface Unshown {
  readonly effect: Effect;
  readonly call?: undefined;
  readonly doubt: Doubt;
}

export type Difference = Shown | Unshown;

/** A change to something other than a rule. It is reported where it explains a difference, or has an effect of its own. */
export interface SettingChange {
  /** What happened, as the start of a sentence. */
  readonly title: string;
  readonly cause: Cause;
  readonly explains?: (difference: Difference) => boolean;
  /** What it does that no verdict shows. */
  readonly effect?: Effect | undefined;
  /** Its title says all, so the differences that it explains go untold. */
  readonly isWhole?: boolean;
  /** The file that comes into force or drops out. All else that changes with that file is part of this change. */
  readonly lapsed?: string;
}

/** Makes an `explains`, from the decisions that the head would give without one setting's change. */
export function undoneBy(decideWithout: (call: Call) => Decision): (difference: Difference) => boolean {
  return (difference) => {
    if (!difference.call) return false;
    const { before, after } = difference;
    const undone = decideWithout(difference.call);
    return before.verdict === after.verdict ? undone.reason !== after.reason : undone.verdict === before.verdict;
  };
}
