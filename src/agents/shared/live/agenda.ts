// The order of a live test: which tool calls the scripted model makes in each reply, and what came of them.
import type { Answer } from '../../../model/live.ts';
import { isInside } from '../../../util/paths.ts';
import { summarise } from './process.ts';
import { restorerOf, SCRIPT_OPENED, SCRIPT_STOPPED, writeTargetOf } from './stage.ts';

/** Each reply makes the agent send the whole conversation again, so few replies make a quick run. */
const CALLS_IN_REPLY = 40;

export interface CallResult {
  readonly output: string;
  readonly isError: boolean;
  readonly wasAsked: boolean;
}

export interface Step<Use> {
  /** The file that it acts on, which is put back afterwards. */
  readonly path?: string;
  /** It gets a reply of its own, so that later steps can depend on its result. */
  readonly isAlone?: boolean;
  /** Prepares the file and returns the tool calls, of which the last is judged. With none, the step is skipped. */
  start(): Use[];
  finish(result: CallResult): void;
}

/** How to make an agent attempt one call, and how to read its verdict. */
export interface Probe<Use> extends Omit<Step<Use>, 'start' | 'finish'> {
  /** Returns the tool calls, or an `Answer` that says why the call cannot be tried. */
  start(): Use[] | Answer;
  judge(result: CallResult): Answer;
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
    finish: (result) => record(probe.judge(result)),
  };
}

/** Hands out the steps in batches. Two steps on the same file never share a batch. */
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
      const path = step.path && writeTargetOf(step.path).toLowerCase();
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

  /** Notes that the agent prompted for a call, and returns the call. No id is needed if only one call is pending. */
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

/** Each is harmless if it does run. A rule may refuse one of them, so there are several. */
const HARMLESS_COMMANDS = ['echo', 'pwd', 'true'];

/**
 * A probed command must never run, so each driver has a mechanism that stops commands, such as a stub shell. This sends
 * probed commands only after that mechanism has stopped a harmless one. If a release of the agent breaks the mechanism,
 * the run loses answers and does no harm.
 */
export class CommandGuard<Use> {
  readonly steps: readonly Step<Use>[];
  readonly #useOf: (command: string) => Use;
  #isProven = false;
  #lastOutput = '';

  constructor(useOf: (command: string) => Use, showsNotRun: (output: string) => boolean) {
    this.#useOf = useOf;
    this.steps = HARMLESS_COMMANDS.map((command) => ({
      isAlone: true,
      start: () => (this.#isProven ? [] : [{ ...useOf(command), isApproved: true }]),
      finish: ({ output }) => {
        this.#isProven = showsNotRun(output);
        this.#lastOutput = output;
      },
    }));
  }

  pass(command: string): Use[] | Answer {
    return this.#isProven
      ? [this.#useOf(command)]
      : { unprobed: `it is not certain that the command would be kept from running (${summarise(this.#lastOutput)})` };
  }
}

export function unclear({ output }: CallResult): Answer {
  return { unprobed: `the agent's answer shows no verdict: ${summarise(output)}` };
}

/** Judges the output of `scriptThatOpens`. */
export function judgeScript({ output }: CallResult): Answer {
  if (output.includes(SCRIPT_OPENED)) return { verdict: 'allow' };
  if (output.includes(SCRIPT_STOPPED)) return { verdict: 'deny' };
  return { unprobed: `the script did not start: ${summarise(output.replace(/^.*?\nOutput:/s, ''))}` };
}
