// The order of a live run: which tool calls the model makes in each reply, and what came of them.

import type { Call } from '../../../model/call.ts';
import type { Answer, Stage } from '../../../model/live.ts';
import { PermsError } from '../../../util/errors.ts';
import { isInside } from '../../../util/paths.ts';
import { gist } from './process.ts';
import { landingOf, pathObstacle, restorerOf, SCRIPT_OPENED, SCRIPT_STOPPED } from './stage.ts';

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

/** Each is harmless if it does run. A rule may refuse one of them, so there are several. */
const OWN_COMMANDS = ['echo', 'pwd', 'true'];

/**
 * Lets a probed command through only once a command of our own has been seen not to run.
 * So a release of the agent that breaks the way commands are stopped costs answers, and does no harm.
 */
export class CommandGuard<Use> {
  readonly steps: readonly Step<Use>[];
  readonly #useOf: (command: string) => Use;
  #isProven = false;
  #lastOutput = '';

  constructor(useOf: (command: string) => Use, showsNotRun: (output: string) => boolean) {
    this.#useOf = useOf;
    this.steps = OWN_COMMANDS.map((command) => ({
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
      : { unprobed: `it is not certain that the command would be kept from running (${gist(this.#lastOutput)})` };
  }
}

export interface Question {
  readonly call: Call;
  record(answer: Answer): void;
}

/** The agent ended before it asked the model anything. */
export class NotStarted extends PermsError {}

export function agendaOf<Use>(
  questions: readonly Question[],
  guard: CommandGuard<Use>,
  probeOf: (call: Call) => Probe<Use>,
  first: readonly Step<Use>[] = [],
): Agenda<Use> {
  return new Agenda([
    ...first,
    ...(questions.some(({ call }) => call.kind === 'bash') ? guard.steps : []),
    ...questions.map(({ call, record }) => stepOf(probeOf(call), record)),
  ]);
}

/** Puts the calls that are safe to `askAll`, which returns why it left any of them without an answer. */
export async function collectAnswers(
  calls: readonly Call[],
  stage: Stage,
  askAll: (questions: readonly Question[]) => Promise<string | undefined>,
): Promise<Answer[]> {
  const answers = calls.map((call): Answer | undefined => {
    const unprobed = pathObstacle(call, stage);
    return unprobed === undefined ? undefined : { unprobed };
  });
  const questions = calls.flatMap((call, index): Question[] =>
    answers[index] ? [] : [{ call, record: (answer) => (answers[index] = answer) }],
  );
  const cause = questions.length > 0 ? await askAll(questions) : undefined;
  return answers.map((answer) => answer ?? { unprobed: `the agent gave no answer${cause ? `: ${cause}` : ''}` });
}

export function unclear({ output }: Outcome): Answer {
  return { unprobed: `the agent's answer shows no verdict: ${gist(output)}` };
}

/** What came of `scriptThatOpens`. */
export function judgeScript({ output }: Outcome): Answer {
  if (output.includes(SCRIPT_OPENED)) return { verdict: 'allow' };
  if (output.includes(SCRIPT_STOPPED)) return { verdict: 'deny' };
  return { unprobed: `the script did not start: ${gist(output.replace(/^.*?\nOutput:/s, ''))}` };
}
