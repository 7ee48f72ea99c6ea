// Turns the lines of one log into events: prompts, interruptions, and calls with their outcomes.
import type { LogEvent, Outcome } from '../../../model/log.ts';
import { type LogRecord, pathOf, recordOf, textOf } from '../../shared/log-fields.ts';
import { Approvals } from './approvals.ts';
import { hasRun, isMalformed, outputText, type Request, refusalOf, requestOf, requestOfItem } from './records.ts';

/** Lines that Codex writes together have timestamps at most this far apart. */
const SAME_WRITE_MS = 1000;
/** Far more calls than ever wait for their output at once, unless the log is damaged. */
const MOST_PENDING_CALLS = 256;

export interface Run {
  readonly id: string;
  hasBegun: boolean;
}

export class Thread {
  readonly #meta: LogRecord;
  readonly #run: Run;
  readonly #emit: (event: LogEvent) => void;
  readonly #isSubagent: boolean;
  readonly #approvals = new Approvals();
  readonly #open = new Map<unknown, { readonly request: Request; isDeclined?: boolean }>();
  #cwd: string;
  #time = 0;
  /** Within the history that a fork copies from its parent. */
  #isInherited = false;
  #refusedAt = Number.NEGATIVE_INFINITY;

  constructor(meta: LogRecord, run: Run, isSubagent: boolean, emit: (event: LogEvent) => void) {
    this.#meta = meta;
    this.#run = run;
    this.#isSubagent = isSubagent;
    this.#emit = emit;
    this.#cwd = pathOf(meta.cwd) ?? '';
  }

  add(type: unknown, payload: LogRecord, time: number): void {
    if (this.#isInherited && this.#startsOwnHistory(payload, time)) this.#isInherited = false;
    this.#time = time;
    if (type === 'session_meta') this.#isInherited ||= payload.id !== this.#meta.id;
    else if (type === 'world_state') this.#approvals.noteState(payload);
    else if (type === 'turn_context') {
      this.#cwd = pathOf(payload.cwd) ?? this.#cwd;
      this.#approvals.startTurn(payload);
    } else if (this.#isInherited) return;
    else if (type === 'response_item') this.#addResponse(payload);
    else if (type === 'event_msg') this.#addEvent(payload);
  }

  /**
   * Where a fork's copy of its parent's history ends. Copied lines get a new time, but ids sort by when they were made.
   * Where turns have no id, the first pause marks the end.
   */
  #startsOwnHistory({ type, turn_id }: LogRecord, time: number): boolean {
    if (type === 'task_started' && typeof turn_id === 'string') return turn_id > String(this.#meta.id);
    return time - this.#time > SAME_WRITE_MS;
  }

  #addResponse(item: LogRecord): void {
    const type = textOf(item.type) ?? '';
    if (/^(function|custom_tool|local_shell)_call$/.test(type)) {
      const request = requestOf(item, this.#cwd);
      if (request.calls.length > 0) this.#open.set(item.call_id, { request });
      if (this.#open.size > MOST_PENDING_CALLS) this.#open.delete(this.#open.keys().next().value);
    } else if (type.endsWith('_call_output')) {
      const open = this.#open.get(item.call_id);
      if (!open) return;
      this.#open.delete(item.call_id);
      const { request, isDeclined } = open;
      const output = outputText(item.output);
      if (isMalformed(output)) return;
      // "No, and stop" gives the same output as an interruption, but marks the item as declined.
      const stop = refusalOf(output, request.calls[0]?.kind === 'tool') ?? (isDeclined ? this.#declined() : undefined);
      this.#emitCall(request, stop ?? (hasRun(output) ? this.#approvals.outcomeOf(request, this.#cwd) : 'ran'));
    }
  }

  #addEvent(event: LogRecord): void {
    const item = event.type === 'item_completed' ? recordOf(event.item) : event;
    const open = this.#open.get(item.id ?? item.call_id);
    if (open) open.isDeclined ||= item.status === 'declined';
    else if (textOf(item.id)?.startsWith('exec-')) this.#addScripted(item);
    else if (this.#isSubagent) return;
    else if (item.type === 'UserMessage' || (item.type === 'user_message' && (item.kind ?? 'plain') === 'plain')) {
      this.#emit({ kind: this.#run.hasBegun ? 'follow-up' : 'prompt', ...this.#origin() });
      this.#run.hasBegun = true;
      this.#refusedAt = Number.NEGATIVE_INFINITY;
    } else if (
      item.type === 'turn_aborted' &&
      item.reason === 'interrupted' &&
      this.#time - this.#refusedAt > SAME_WRITE_MS
    ) {
      this.#emit({ kind: 'interruption', ...this.#origin() });
    }
  }

  #addScripted(item: LogRecord): void {
    const request = requestOfItem(item, this.#cwd);
    if (request.calls.length === 0) return;
    if (item.status === 'declined')
      this.#emitCall(request, refusalOf(textOf(item.stderr) ?? '', false) ?? this.#declined());
    else this.#emitCall(request, item.status === 'completed' ? this.#approvals.outcomeOf(request, this.#cwd) : 'ran');
  }

  #declined(): Outcome {
    return this.#approvals.isPersonAsked ? 'refused' : 'denied';
  }

  #emitCall({ calls }: Request, outcome: Outcome): void {
    this.#refusedAt = outcome === 'refused' ? this.#time : Number.NEGATIVE_INFINITY;
    this.#emit({ kind: 'call', calls, outcome, ...this.#origin() });
  }

  #origin(): { run: string; time: number; cwd: string; branch: string | undefined } {
    return { run: this.#run.id, time: this.#time, cwd: this.#cwd, branch: textOf(recordOf(this.#meta.git).branch) };
  }
}
