// The order of a live run: which tool calls the model makes in each reply, and what came of them.
import type { Answer } from '../../model/live.ts';
import { isInside } from '../../util/paths.ts';
import { landingOf, restorerOf } from './files.ts';

/** Each reply makes the agent send the whole conversation again, so few replies make a quick run. */
const CALLS_IN_REPLY = 40;

export interface Outcome {
  readonly output: string;
  readonly isError: boolean;
  readonly wasAsked: boolean;
}

export interface Step<Use> {
  /** The file that it acts on, which is put back afterwards. */
  readonly path?: string;
  /** It has a reply to itself, so that later steps can depend on what came of it. */
  readonly isAlone?: boolean;
  /** Readies the file and gives the tool calls, of which the last is judged. With none, the step is skipped. */
  start(): Use[];
  finish(outcome: Outcome): void;
}

/** How one call is put to an agent. */
export interface Probe<Use> extends Omit<Step<Use>, 'start' | 'finish'> {
  /** An answer in place of the tool calls says why they are not made. */
  start(): Use[] | Answer;
  judge(outcome: Outcome): Answer;
}

export function stepOf<Use>(probe: Probe<Use>, record: (answer: Answer) => void): Step<Use> {
  return {
    ...probe,
    start() {
      const uses = probe.start();
      if (Array.isArray(uses)) return uses;
      record(uses);
      return [];
    },
    finish: (outcome) => record(probe.judge(outcome)),
  };
}

export class Agenda<Use> {
  readonly #steps: readonly Step<Use>[];
  readonly #open = new Map<string, { use: Use; step: Step<Use> | undefined; wasAsked: boolean }>();
  #restorers: (() => void)[] = [];
  #taken = 0;
  #calls = 0;

  constructor(steps: readonly Step<Use>[]) {
    this.#steps = steps;
  }

  get hasBegun(): boolean {
    return this.#taken > 0;
  }

  /** The calls of the next reply, by id. Empty at the end. */
  next(): [string, Use][] {
    this.restore();
    this.#open.clear();
    const paths: string[] = [];
    for (let step = this.#steps[this.#taken]; step; step = this.#steps[++this.#taken]) {
      const path = step.path && landingOf(step.path).toLowerCase();
      const clashes = path && paths.some((other) => isInside(other, path) || isInside(path, other));
      const isFull = this.#open.size >= CALLS_IN_REPLY || this.#steps[this.#taken - 1]?.isAlone;
      if (this.#open.size > 0 && (clashes || isFull || step.isAlone)) break;
      if (path) paths.push(path);
      if (step.path) this.#restorers.push(restorerOf(step.path));
      const uses = step.start();
      for (const use of uses)
        this.#open.set(`call_${this.#calls++}`, { use, step: use === uses.at(-1) ? step : undefined, wasAsked: false });
    }
    return [...this.#open].map(([id, { use }]) => [id, use]);
  }

  /** Notes that the agent wants a person's yes, and gives the call. A step that is alone needs no id. */
  asked(id: string | undefined): Use | undefined {
    const call = id === undefined && this.#open.size === 1 ? [...this.#open.values()][0] : this.#open.get(id ?? '');
    if (call) call.wasAsked = true;
    return call?.use;
  }

  answered(id: string, output: string, isError: boolean): void {
    const call = this.#open.get(id);
    this.#open.delete(id);
    call?.step?.finish({ output, isError, wasAsked: call.wasAsked });
  }

  restore(): void {
    for (const restore of this.#restorers.reverse()) restore();
    this.#restorers = [];
  }
}
