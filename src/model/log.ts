// What an agent's own logs say about its runs. No event contains a prompt or a file's content.

import type { Context } from './agent.ts';
import type { Call } from './call.ts';
import type { AgentId, Rule } from './settings.ts';

/**
 * `allowed` and `denied` were decided by the settings, `approved` and `refused` by a person. `unanswered` needed a
 * prompt in an unattended run. `ran` went through, and the log does not say whether someone was asked.
 */
export type Outcome = 'allowed' | 'approved' | 'refused' | 'denied' | 'unanswered' | 'ran';

interface EventBase {
  /** The same for all of one conversation, with its subagents and however often it is resumed. */
  readonly run: string;
  /** In milliseconds. */
  readonly time: number;
  /** Absolute, on the machine that wrote the log. */
  readonly cwd: string;
  readonly branch: string | undefined;
}

export type LogEvent =
  | (EventBase & {
      /** `prompt` is the message that starts a run, and `follow-up` each later one that a person typed. */
      readonly kind: 'prompt' | 'follow-up' | 'interruption';
    })
  | (EventBase & {
      readonly kind: 'call';
      /** Several for a patch to several files. Paths are absolute. A command's arguments must never be shown. */
      readonly calls: readonly Call[];
      readonly outcome: Outcome;
    })
  | { readonly kind: 'broken-line' };

export interface LogReader {
  readonly agent: AgentId;
  /** Where its logs usually are, for a message. */
  readonly folder: string;
  /** False for an allow rule that can be in use with no trace in the logs. By default every use shows. */
  showsUseOf?(rule: Rule): boolean;
  /** The files in the agent's own folder that may be about these absolute folders, the oldest first. */
  find(context: Context, folders: readonly string[]): Promise<string[]>;
  /** Whether a file among copied logs is this agent's. */
  recognises(file: string): Promise<boolean>;
  /** Streams the files. An event that is in several of them, as after a fork, is reported once. */
  read(files: readonly string[], onEvent: (event: LogEvent) => void): Promise<void>;
}
