import type { Context } from '../core/agent.ts';
import type { CallJson } from '../core/call.ts';
import type { AgentId } from '../core/settings.ts';
import type { Snapshot } from '../core/snapshot.ts';
import type { Verdict } from '../core/verdict.ts';
import type { Lock } from '../project/lock.ts';

/** The repository before or after a change. */
export interface Side {
  readonly snapshot: Snapshot;
  /** An agent that starts at the root. */
  readonly context: Context;
  /** Undefined where there is none, or it cannot be read. */
  readonly lock: Lock | undefined;
}

/** In the order in which a reviewer should read them. */
export const EFFECTS = ['widens', 'may-widen', 'narrows'] as const;
export type Effect = (typeof EFFECTS)[number];

/** The rule or setting that is responsible for a change. */
export interface Cause {
  readonly text: string;
  readonly file: string;
  readonly line: number;
  /** Whether it stands in the new files, or only in the old. */
  readonly side: 'base' | 'head';
  /** The lock's reason for a generated rule. Absent where a person wrote it. */
  readonly evidence?: string | undefined;
}

export interface Change {
  readonly effect: Effect;
  /** `pattern` touches nothing that exists, `setting` is an agent's, and `policy` is under `.perms/`. */
  readonly kind: 'files' | 'command' | 'tool' | 'pattern' | 'setting' | 'policy';
  /** Absent for the team's policy. */
  readonly agent?: AgentId | undefined;
  /** One sentence for a reviewer, without a full stop. Repository text in it stands between backticks. */
  readonly summary: string;
  readonly from?: Verdict | undefined;
  readonly to?: Verdict | undefined;
  /** A call that shows it. */
  readonly example?: CallJson | undefined;
  readonly cause?: Cause | undefined;
  /** The existing files whose verdict changes. */
  readonly files?: readonly string[] | undefined;
  /** How many of those the lock does not show to be well tested. */
  readonly untested?: number | undefined;
}
