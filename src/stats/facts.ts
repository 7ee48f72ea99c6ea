import type { Task } from '../facts/tasks/runner.ts';
import type { Snapshot } from '../model/snapshot.ts';
import type { Config } from '../project/config.ts';
import type { Lock } from '../project/lock.ts';
import type { Judge } from './judge.ts';

/** The repository as it is today, which is what a suggestion has to fit. */
export interface Facts {
  readonly snapshot: Snapshot;
  readonly config: Config;
  readonly lock: Lock | undefined;
  readonly tasks: readonly Task[];
  /** The agents that have runs. */
  readonly judges: readonly Judge[];
}

/** In a pin, a path with one of these would mean more than itself. */
export const GLOB_SYNTAX = /[*?{}\\!|]|[@+]\(|^~/;
