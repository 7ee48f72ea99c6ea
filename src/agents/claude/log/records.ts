// Reads one line of a transcript: when and where it was written, the call that it makes, and that call's outcome.

import type { Call, CallKind } from '../../../model/call.ts';
import type { Outcome } from '../../../model/log.ts';
import { isRecord, listOf } from '../../../util/collections.ts';
import { type LogRecord, loggedPath, recordOf } from '../../shared/log-fields.ts';
import { TOOL_ALIASES } from '../settings/tools.ts';

export interface LogLine {
  readonly record: LogRecord;
  /** A fork's copy of the line has the same uuid. */
  readonly uuid: string;
  readonly session: string;
  readonly time: number;
  readonly cwd: string;
  readonly branch: string | undefined;
}

const CONVERSATION_TYPES: readonly unknown[] = ['user', 'assistant', 'attachment'];

/** Content is a list of blocks, or one text. */
export function blocksOf(content: unknown): LogRecord[] {
  if (typeof content === 'string') return [{ type: 'text', text: content }];
  return listOf(content).filter(isRecord);
}

export function textsOf(content: unknown): string[] {
  return blocksOf(content).flatMap(({ text }) => (typeof text === 'string' ? [text] : []));
}

export function isConversation({ type }: LogRecord): boolean {
  return CONVERSATION_TYPES.includes(type);
}

/** Undefined where the line does not say when and where it was written. */
export function logLineOf(record: LogRecord): LogLine | undefined {
  const { uuid, sessionId, timestamp, cwd, gitBranch } = record;
  const time = typeof timestamp === 'string' ? Date.parse(timestamp) : Number.NaN;
  if (typeof uuid !== 'string' || typeof sessionId !== 'string' || typeof cwd !== 'string' || Number.isNaN(time))
    return undefined;
  const branch = typeof gitBranch === 'string' && gitBranch !== '' && gitBranch !== 'HEAD' ? gitBranch : undefined;
  return { record, uuid, session: sessionId, time, cwd: loggedPath(cwd), branch };
}

/** A tool's kind of call, and the field of its input that has the target. */
const TARGETS: ReadonlyMap<string, readonly [CallKind, string]> = new Map([
  ['Bash', ['bash', 'command']],
  ['Edit', ['edit', 'file_path']],
  ['MultiEdit', ['edit', 'file_path']],
  ['NotebookEdit', ['edit', 'notebook_path']],
  ['Write', ['write', 'file_path']],
  ['Read', ['read', 'file_path']],
  ['NotebookRead', ['read', 'notebook_path']],
  ['Glob', ['read', 'path']],
  ['Grep', ['read', 'path']],
  ['LS', ['read', 'path']],
  ['WebFetch', ['fetch', 'url']],
]);

export function callOf({ name, input }: LogRecord, cwd: string): Call | undefined {
  if (typeof name !== 'string') return undefined;
  const [kind, field] = TARGETS.get(name) ?? [];
  const target = field && recordOf(input)[field];
  if (!kind || typeof target !== 'string') return { kind: 'tool', target: TOOL_ALIASES.get(name) ?? name };
  return { kind, target: kind === 'bash' || kind === 'fetch' ? target : loggedPath(target, cwd) };
}

/**
 * Where a log records no decision, the result's wording tells. Each pattern is anchored, since a failed command may
 * print anything. Undefined means that the call was never decided.
 */
const WORDINGS: readonly (readonly [RegExp, Outcome | undefined])[] = [
  [/^The user doesn't want to proceed with this tool use/, 'refused'],
  [/^(The user doesn't want to take this action|Tool permission request failed)/, undefined],
  [/^Permission to (use|edit|read) .* has been denied/s, 'denied'],
  [/^<tool_use_error>File is .{0,60} your permission settings/, 'denied'],
  [/^(PreToolUse:\S+ hook |\S+ operation blocked by hook)/, 'denied'],
  [/^(Claude requested permissions to |perms: )/, 'unanswered'],
  [/^This (Bash )?command (requires approval|contains multiple operations)/, 'unanswered'],
  [/^<tool_use_error>/, undefined],
];

function outcomeFrom({ decision, source, reasonType }: LogRecord, { toolDenialKind }: LogRecord): Outcome | undefined {
  if (source === 'user_abort') return undefined;
  // A rule in user settings also has a `user_` source, but only a decision with no prompt has a `reasonType`.
  const isByPerson = typeof source === 'string' && source.startsWith('user_') && reasonType === undefined;
  if (decision === 'accept') return isByPerson ? 'approved' : 'allowed';
  if (isByPerson) return 'refused';
  // With nobody to ask, Claude Code logs both a decision by the settings and a rejection by the user.
  return toolDenialKind === 'user-rejected' ? 'unanswered' : 'denied';
}

/** Undefined where the call was malformed or cut short before anything decided on it. */
export function outcomeOf(record: LogRecord, { is_error, content }: LogRecord): Outcome | undefined {
  const { permissionDecision, toolCallEnded } = record;
  if (isRecord(permissionDecision)) return outcomeFrom(permissionDecision, record);
  // The result of an interrupted call is worded like a refusal.
  if (toolCallEnded === 'stopped_before_run') return undefined;
  if (toolCallEnded === 'stopped_during_run' || is_error !== true) return 'ran';
  const [text = ''] = textsOf(content);
  const known = WORDINGS.find(([wording]) => wording.test(text));
  return known ? known[1] : 'ran';
}
