// Turns the lines of one transcript into events: prompts, interruptions, and calls with their outcomes.
import type { Call } from '../../../model/call.ts';
import type { LogEvent } from '../../../model/log.ts';
import { words } from '../../../patterns/names.ts';
import { type LogRecord, recordOf } from '../../shared/log-fields.ts';
import { blocksOf, callOf, isConversation, type LogLine, logLineOf, outcomeOf, textsOf } from './records.ts';
import type { Runs } from './runs.ts';

/** Far more calls than ever run at once. Past this, the oldest must have lost their results. */
const OPEN_CALLS = 500;

export class Transcript {
  readonly #open = new Map<unknown, { call: Call; cwd: string }>();
  readonly #runs: Runs;
  readonly #emit: (event: LogEvent) => void;
  #hasJustRefused = false;

  constructor(runs: Runs, emit: (event: LogEvent) => void) {
    this.#runs = runs;
    this.#emit = emit;
  }

  add(record: LogRecord | undefined): void {
    if (record && !isConversation(record)) return;
    const line = record && logLineOf(record);
    const blocks = blocksOf(recordOf(record?.message).content);
    if (!line) this.#emit({ kind: 'broken-line' });
    else if (record.type === 'assistant') this.#addUses(line, blocks);
    else if (blocks.some(({ type }) => type === 'tool_result')) this.#addResults(line, blocks);
    else this.#addUserAction(line);
  }

  #addUses({ cwd }: LogLine, blocks: readonly LogRecord[]): void {
    this.#hasJustRefused = false;
    for (const block of blocks) {
      const call = block.type === 'tool_use' && callOf(block, cwd);
      if (call) this.#open.set(block.id, { call, cwd });
      if (this.#open.size > OPEN_CALLS) this.#open.delete(this.#open.keys().next().value);
    }
  }

  #addResults(line: LogLine, blocks: readonly LogRecord[]): void {
    const { record, time, branch } = line;
    const run = this.#runs.admit(line);
    for (const block of blocks.filter(({ type }) => type === 'tool_result')) {
      // A person's decision counts even where the line with the call is broken.
      const { call, cwd } = this.#open.get(block.tool_use_id) ?? { call: undefined, cwd: line.cwd };
      this.#open.delete(block.tool_use_id);
      const outcome = outcomeOf(record, block);
      this.#hasJustRefused ||= outcome === 'refused';
      if (run && outcome)
        this.#emit({ kind: 'call', run: run.id, time, cwd, branch, calls: call ? [call] : [], outcome });
    }
  }

  #addUserAction(line: LogLine): void {
    const { record, time, cwd, branch } = line;
    const action = userActionOf(record);
    // A fork may start at a summary, so even a line that nobody typed can link it to its run.
    const run = (action || record.type === 'user') && this.#runs.admit(line);
    if (!run || !action || (action === 'stop' && this.#hasJustRefused)) return;
    const kind = action !== 'message' ? 'interruption' : run.hasPrompt ? 'follow-up' : 'prompt';
    run.hasPrompt ||= kind === 'prompt';
    this.#emit({ kind, run: run.id, time, cwd, branch });
  }
}

/** `stop` ends a turn at a tool call: the person interrupted it, or has just refused it. */
export type UserAction = 'message' | 'interruption' | 'stop';

/** A built-in command starts with `command-name`. One that is a prompt for the model starts with `command-message`. */
const OWN_TAGS = words(`
  bash-input bash-notification bash-stderr bash-stdout command-name ide_opened_file ide_selection local-command-caveat
  local-command-stderr local-command-stdout system-reminder task-notification teammate-message user-memory-input
  user-prompt-submit-hook`);
const OWN_TEXT = new RegExp(`^\\s*(<(${OWN_TAGS.join('|')})[ >]|(Subagent)?Stop hook feedback:)`);

/** Whether a person typed it. Claude Code logs much else in the user's name, such as reminders and hook output. */
function isTyped({ isMeta, isCompactSummary, origin }: LogRecord, content: unknown): boolean {
  if (isMeta || isCompactSummary || (recordOf(origin).kind ?? 'human') !== 'human') return false;
  return blocksOf(content).some(({ type, text }) =>
    typeof text === 'string' ? !OWN_TEXT.test(text) : type === 'image',
  );
}

/** What a person did, judging by a line that has no tool result. */
export function userActionOf(record: LogRecord): UserAction | undefined {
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
