// Turns the lines of one transcript into events: prompts, interruptions, and calls with their outcomes.
import type { Call } from '../../../model/call.ts';
import type { LogEvent } from '../../../model/log.ts';
import { words } from '../../../patterns/names.ts';
import { getOrCreate } from '../../../util/collections.ts';
import { type LogRecord, recordOf } from '../../shared/log-fields.ts';
import { blocksOf, callOf, isConversation, type LogLine, logLineOf, outcomeOf, textsOf } from './records.ts';

/** Far more calls than ever run at once. Past this, the oldest must have lost their results. */
const MOST_PENDING_CALLS = 500;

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
      if (this.#open.size > MOST_PENDING_CALLS) this.#open.delete(this.#open.keys().next().value);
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
type UserAction = 'message' | 'interruption' | 'stop';

/** A built-in command starts with `command-name`. One that is a prompt for the model starts with `command-message`. */
const INJECTED_TAGS = words(`
  bash-input bash-notification bash-stderr bash-stdout command-name ide_opened_file ide_selection local-command-caveat
  local-command-stderr local-command-stdout system-reminder task-notification teammate-message user-memory-input
  user-prompt-submit-hook`);
const INJECTED_TEXT = new RegExp(`^\\s*(<(${INJECTED_TAGS.join('|')})[ >]|(Subagent)?Stop hook feedback:)`);

/** Whether a person typed it. Claude Code logs much else in the user's name, such as reminders and hook output. */
function isTyped({ isMeta, isCompactSummary, origin }: LogRecord, content: unknown): boolean {
  if (isMeta || isCompactSummary || (recordOf(origin).kind ?? 'human') !== 'human') return false;
  return blocksOf(content).some(({ type, text }) =>
    typeof text === 'string' ? !INJECTED_TEXT.test(text) : type === 'image',
  );
}

/** What a person did, judging by a line that has no tool result. */
function userActionOf(record: LogRecord): UserAction | undefined {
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

interface Run {
  readonly index: number;
  readonly id: string;
  hasPrompt: boolean;
}

/** Groups sessions into runs. A fork starts with a copy of another session's lines, and the two are one run. */
export class Runs {
  readonly #all: Run[] = [];
  readonly #bySession = new Map<string, Run>();
  readonly #seen = new SeenLines();

  /** The line's run, or undefined if the line is a copy of one that was read before. */
  admit({ session, uuid }: LogLine): Run | undefined {
    const run = getOrCreate(this.#bySession, session, () => this.#start(session));
    const earlier = this.#seen.claim(uuid, run.index);
    if (earlier === undefined) return run;
    if (!run.hasPrompt) this.#bySession.set(session, this.#all[earlier] as Run);
    return undefined;
  }

  #start(id: string): Run {
    const run = { index: this.#all.length, id, hasPrompt: false };
    this.#all.push(run);
    return run;
  }
}
const FIRST_SLOTS = 2 ** 10;

/** 53 bits, and never zero. The chance of any collision among a million ids is about 1 in 18,000. */
function hashOf(id: string): number {
  let [low, high] = [0x811c9dc5, 0x9e3779b9];
  for (let index = 0; index < id.length; index++) {
    low = Math.imul(low ^ id.charCodeAt(index), 0x9e3779b1);
    high = Math.imul(high ^ id.charCodeAt(index), 0x85ebca6b);
    low ^= low >>> 15;
    high ^= high >>> 13;
  }
  return (high >>> 11) * 2 ** 32 + (low >>> 0) || 1;
}

/** The run that each line was first seen in, as a hash table. A `Map` of the ids would take most of the memory. */
export class SeenLines {
  #hashes = new Float64Array(FIRST_SLOTS);
  #runs = new Uint32Array(FIRST_SLOTS);
  #size = 0;

  /** Notes the line, unless an earlier run has it: then that run is returned. */
  claim(id: string, run: number): number | undefined {
    const hash = hashOf(id);
    const slot = this.#slotOf(hash);
    if (this.#hashes[slot] === hash) return this.#runs[slot];
    this.#put(slot, hash, run);
    if (++this.#size > this.#hashes.length * 0.75) this.#grow();
    return undefined;
  }

  #slotOf(hash: number): number {
    const last = this.#hashes.length - 1;
    let slot = hash & last;
    while (this.#hashes[slot] !== 0 && this.#hashes[slot] !== hash) slot = (slot + 1) & last;
    return slot;
  }

  #put(slot: number, hash: number, run: number): void {
    this.#hashes[slot] = hash;
    this.#runs[slot] = run;
  }

  #grow(): void {
    const [hashes, runs] = [this.#hashes, this.#runs];
    this.#hashes = new Float64Array(hashes.length * 2);
    this.#runs = new Uint32Array(hashes.length * 2);
    hashes.forEach((hash, slot) => {
      if (hash !== 0) this.#put(this.#slotOf(hash), hash, runs[slot] as number);
    });
  }
}
