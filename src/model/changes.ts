// What `perms diff` needs from an agent. Its `decide` and `compare` show which verdicts change. With `settingChanges`
// it can also name the setting behind them, and report what no verdict shows, such as a new MCP server.

import type { Agent, Context, Decision, Doubt } from './agent.ts';
import type { Cause, Effect } from './api.d.ts';
import type { Call, PathKind } from './call.ts';
import type { AgentInfo } from './manifest.ts';
import type { Session } from './session.ts';
import type { Place, Settings } from './settings.ts';
import type { Snapshot } from './snapshot.ts';

/** A repository before or after a change. */
export interface Revision {
  readonly snapshot: Snapshot;
  /** The files that differ from the other revision, where that is known. */
  readonly changed?: ReadonlySet<string>;
}

/** One agent's session before and after a change. The two share a context, and differ only in their settings. */
export interface Update<Loaded extends Settings = Settings> {
  readonly before: Session<Loaded>;
  readonly after: Session<Loaded>;
  readonly base: Revision;
  readonly head: Revision;
  /** Every agent that perms knows. */
  readonly agents: readonly AgentInfo[];
}

/** What the gravest kind of command `does`. */
export const RUNS_ANYTHING = 'can run any command';

/** A call that is, or may be, decided differently. */
export interface CallDifference {
  readonly effect: Effect;
  readonly call: Call;
  readonly before: Decision;
  readonly after: Decision;
  /** The call is on an existing file or a known command, and is not an example made from a pattern. */
  readonly exists?: boolean;
  /** What the command does, if it is a risky one. */
  readonly does?: string | undefined;
  readonly doubt?: Doubt;
}

/** A call that shows a difference, or a doubt for which no call was found. */
export type Difference = CallDifference | { readonly effect: Effect; readonly call?: undefined; readonly doubt: Doubt };

/** Where a changed setting is written. */
export interface SettingSource {
  readonly side: Cause['side'];
  readonly place: Place;
  /** Its key, or another name for a reviewer. With `value`, it identifies the entry in the lock. */
  readonly name: string;
  readonly value?: unknown;
}

/** A change to something other than a rule. It is reported if it explains a difference or has an effect of its own. */
export interface SettingChange {
  /** What happened, as the start of a sentence. */
  readonly title: string;
  readonly source: SettingSource;
  /** Whether this change causes a difference, which is then listed under it and not under a rule. */
  readonly explains?: (difference: Difference) => boolean;
  /** An effect that no verdict shows. */
  readonly effect?: Effect | undefined;
  /** Show only the title, without the differences that the change explains. */
  readonly hidesDifferences?: boolean;
  /** A settings file that starts or stops loading. Every other change in that file is folded into this one. */
  readonly wholeFile?: string;
}

/** Which kinds of call on a file may be decided differently. Unless the agent can tell, all of them may. */
export function affectedKinds(
  agent: Agent,
  before: Settings,
  after: Settings,
  context: Context,
): (path: string) => readonly PathKind[] {
  return agent.affected?.(before, after, context) ?? (() => ['read', 'edit', 'script']);
}
