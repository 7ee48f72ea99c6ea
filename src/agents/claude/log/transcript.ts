import type { Call } from '../../../model/call.ts';
import type { LogEvent } from '../../../model/log.ts';
import type { LogRecord } from '../../log-fields.ts';
import { recordOf } from '../../log-fields.ts';
import { callOf } from './calls.ts';
import { blocksOf, type Entry, entryOf, isConversation } from './entry.ts';
import { outcomeOf } from './outcome.ts';
import type { Runs } from './runs.ts';
import { speechOf } from './speech.ts';

/** Far more than run at once. Beyond it, the oldest calls have lost their results. */
const OPEN_CALLS = 500;

/** Turns one file's lines into events. */
export class Transcript {
  readonly #open = new Map<unknown, { call: Call; cwd: string }>();
  readonly #runs: Runs;
  readonly #tell: (event: LogEvent) => void;
  #hasJustRefused = false;

  constructor(runs: Runs, tell: (event: LogEvent) => void) {
    this.#runs = runs;
    this.#tell = tell;
  }

  add(record: LogRecord | undefined): void {
    if (record && !isConversation(record)) return;
    const entry = record && entryOf(record);
    const blocks = blocksOf(recordOf(record?.message).content);
    if (!entry) this.#tell({ kind: 'broken-line' });
    else if (record.type === 'assistant') this.#addUses(entry, blocks);
    else if (blocks.some(({ type }) => type === 'tool_result')) this.#addResults(entry, blocks);
    else this.#addSpeech(entry);
  }

  #addUses({ cwd }: Entry, blocks: readonly LogRecord[]): void {
    this.#hasJustRefused = false;
    for (const block of blocks) {
      const call = block.type === 'tool_use' && callOf(block, cwd);
      if (call) this.#open.set(block.id, { call, cwd });
      if (this.#open.size > OPEN_CALLS) this.#open.delete(this.#open.keys().next().value);
    }
  }

  #addResults(entry: Entry, blocks: readonly LogRecord[]): void {
    const { record, time, branch } = entry;
    const run = this.#runs.admit(entry);
    for (const block of blocks.filter(({ type }) => type === 'tool_result')) {
      // A person's decision counts even where the line with the call is broken.
      const { call, cwd } = this.#open.get(block.tool_use_id) ?? { call: undefined, cwd: entry.cwd };
      this.#open.delete(block.tool_use_id);
      const outcome = outcomeOf(record, block);
      this.#hasJustRefused ||= outcome === 'refused';
      if (run && outcome)
        this.#tell({ kind: 'call', run: run.id, time, cwd, branch, calls: call ? [call] : [], outcome });
    }
  }

  #addSpeech(entry: Entry): void {
    const { record, time, cwd, branch } = entry;
    const speech = speechOf(record);
    // A fork may start at a summary, so what nobody typed also ties it to its run.
    const run = (speech || record.type === 'user') && this.#runs.admit(entry);
    if (!run || !speech || (speech === 'stop' && this.#hasJustRefused)) return;
    const kind = speech !== 'message' ? 'interruption' : run.hasPrompt ? 'follow-up' : 'prompt';
    run.hasPrompt ||= kind === 'prompt';
    this.#tell({ kind, run: run.id, time, cwd, branch });
  }
}
