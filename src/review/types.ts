import type { Context } from '../model/agent.ts';
import type { Effect } from '../model/api.d.ts';
import type { Snapshot } from '../model/snapshot.ts';
import type { Lock } from '../project/lock.ts';

export type { Effect };

/** The repository before or after a change. */
export interface Side {
  readonly snapshot: Snapshot;
  /** An agent that starts at the root. */
  readonly context: Context;
  /** The files that differ from the other side, where that is known. */
  readonly changed?: ReadonlySet<string>;
  /** The only files that can be symbolic links, where that is known without a look at each. */
  readonly possibleLinks?: ReadonlySet<string>;
  /** Undefined where there is none, or it cannot be read. */
  readonly lock: Lock | undefined;
}

/** In the order in which a reviewer should read them. */
export const EFFECTS = ['widens', 'may-widen', 'narrows'] as const satisfies Effect[];
