// What became of a call, by the recorded decision or, where there is none, by the words of its result.
import type { Outcome } from '../../../model/log.ts';
import type { LogRecord } from '../../log-fields.ts';
import { isRecord } from '../../log-fields.ts';
import { textsOf } from './entry.ts';

/** Each is tied to the start, since a failed command may print anything. Undefined: the call was never decided. */
const WORDINGS: readonly (readonly [RegExp, Outcome | undefined])[] = [
  [/^The user doesn't want to proceed with this tool use/, 'refused'],
  [/^(The user doesn't want to take this action|Tool permission request failed)/, undefined],
  [/^Permission to (use|edit|read) .* has been denied/s, 'denied'],
  [/^<tool_use_error>File is .{0,60} your permission settings/, 'denied'],
  [/^(PreToolUse:\S+ hook |\S+ operation blocked by hook)/, 'denied'],
  [/^Claude requested permissions to /, 'unanswered'],
  [/^This (Bash )?command (requires approval|contains multiple operations)/, 'unanswered'],
  [/^<tool_use_error>/, undefined],
];

function decided({ decision, source, reasonType }: LogRecord, { toolDenialKind }: LogRecord): Outcome | undefined {
  if (source === 'user_abort') return undefined;
  // A rule in the user's own settings has a person's `source` too, but only what needed no answer has a `reasonType`.
  const isByPerson = typeof source === 'string' && source.startsWith('user_') && reasonType === undefined;
  if (decision === 'accept') return isByPerson ? 'approved' : 'allowed';
  if (isByPerson) return 'refused';
  // A prompt that nobody could see is written down as the settings' decision and the user's rejection at once.
  return toolDenialKind === 'user-rejected' ? 'unanswered' : 'denied';
}

/** Undefined where the call was malformed or cut short before anything decided on it. */
export function outcomeOf(record: LogRecord, { is_error, content }: LogRecord): Outcome | undefined {
  const { permissionDecision, toolCallEnded } = record;
  if (isRecord(permissionDecision)) return decided(permissionDecision, record);
  // An interrupted call gets the words of a refusal.
  if (toolCallEnded === 'stopped_before_run') return undefined;
  if (toolCallEnded === 'stopped_during_run' || is_error !== true) return 'ran';
  const [text = ''] = textsOf(content);
  const known = WORDINGS.find(([wording]) => wording.test(text));
  return known ? known[1] : 'ran';
}
