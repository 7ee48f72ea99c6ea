// Much that Claude Code writes in the user's name was typed by nobody.
import { words } from '../../../patterns/names.ts';
import type { LogRecord } from '../../log-fields.ts';
import { recordOf } from '../../log-fields.ts';
import { blocksOf, textsOf } from './entry.ts';

/** `stop` ends a turn at a tool call: the person interrupted it, or has just refused it. */
export type Speech = 'message' | 'interruption' | 'stop';

/** A built-in command starts with `command-name`. One that is a prompt for the model starts with `command-message`. */
const OWN_TAGS = words(`
  bash-input bash-notification bash-stderr bash-stdout command-name ide_opened_file ide_selection local-command-caveat
  local-command-stderr local-command-stdout system-reminder task-notification teammate-message user-memory-input
  user-prompt-submit-hook`);
const OWN_TEXT = new RegExp(`^\\s*(<(${OWN_TAGS.join('|')})[ >]|(Subagent)?Stop hook feedback:)`);

function isTyped({ isMeta, isCompactSummary, origin }: LogRecord, content: unknown): boolean {
  if (isMeta || isCompactSummary || (recordOf(origin).kind ?? 'human') !== 'human') return false;
  return blocksOf(content).some(({ type, text }) =>
    typeof text === 'string' ? !OWN_TEXT.test(text) : type === 'image',
  );
}

/** What a person did, by a line that holds no tool's result. */
export function speechOf(record: LogRecord): Speech | undefined {
  // In a subagent's log the user is the main agent, whose own log tells of an interruption.
  if (record.isSidechain) return undefined;
  if (record.type === 'attachment') {
    const queued = recordOf(record.attachment);
    const isPrompt = queued.type === 'queued_command' && (queued.commandMode ?? 'prompt') === 'prompt';
    return isPrompt && isTyped(queued, queued.prompt) ? 'message' : undefined;
  }
  const { content } = recordOf(record.message);
  const [text] = textsOf(content);
  if (text === '[Request interrupted by user]') return 'interruption';
  if (text === '[Request interrupted by user for tool use]')
    return record.interruptedByCancel ? 'interruption' : 'stop';
  return isTyped(record, content) ? 'message' : undefined;
}
