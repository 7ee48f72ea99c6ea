// What `perms enforce` needs from an agent. Both known agents send much the same events, and take much the same answers.
import type { HookSwitch } from './agent.ts';
import type { Call } from './call.ts';

/** A hook's input. Every field comes from outside, so each is checked where it is used. */
export type HookEvent = Readonly<Record<string, unknown>>;

export interface HookDialect {
  /** The events to install the hook for, each with its matcher if it needs one. */
  readonly events: readonly { readonly name: string; readonly matcher?: string }[];
  /** The environment variable that names the folder where the agent started. */
  readonly projectVariable?: string;
  /** The event at which an `allow` lets an edit run unasked. */
  readonly allowsAt: 'PreToolUse' | 'PermissionRequest';
  /** Whether `continue: false` ends the run. Otherwise a spent budget can only deny each call. */
  readonly canStop: boolean;
  /** Who can put a call to a person in this mode: the hook by answering `ask`, only the agent's own rules, or nobody. */
  whoAsks(mode: string | undefined): 'hook' | 'agent' | 'nobody';
  /** What a use of a tool amounts to. Paths are as given. Throws where the input is not that tool's. */
  callsOf(tool: string, input: HookEvent): Call[];
  /** The uses in a batch that the agent's own rules refused, or that nobody was there to approve. */
  refusedIn?(event: HookEvent): HookEvent[];
  /** The tokens that one line of a transcript reports. A later line with the same `id` replaces the figure. */
  tokensIn(record: HookEvent): { readonly id: string; readonly tokens: number } | undefined;
  /** The folder with the transcripts of a run's subagents, where their events do not name them. */
  subagentFolder?(transcript: string): string;
}

/**
 * These definitions must never change: Codex withdraws its trust from a hook whose text differs. Where perms is missing
 * the usual one does nothing, and it never exits with 2, which would block. The strict one refuses every call then.
 */
export function hookGroup(id: string, { name, matcher }: HookDialect['events'][number], isStrict: boolean): object {
  const hook = { type: 'command', command: commandOf(id, isStrict && name === 'PreToolUse'), timeout: 60 };
  return {
    ...(matcher && { matcher }),
    hooks: [hook.command === commandOf(id, true) ? { ...hook, onFailure: 'block' } : hook],
  };
}

function commandOf(id: string, isStrict: boolean): string {
  const command = `perms enforce --agent ${id}`;
  return isStrict ? command : `! command -v perms >/dev/null || ${command} || exit 1`;
}

/** Whether a hook's command is one that `init` writes. */
export function isOwnCommand(id: string, command: string): boolean {
  return command === commandOf(id, true) || command === commandOf(id, false);
}

export function hooksOffSentence({ key, file }: HookSwitch): string {
  return `\`${key}\` in ${file.path} switches hooks off, so neither the scope nor the budget holds`;
}
