import type { Answer } from '../../model/live.ts';
import type { Step } from './agenda.ts';
import { gist } from './process.ts';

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
