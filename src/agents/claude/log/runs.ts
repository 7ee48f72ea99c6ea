import { getOrCreate } from '../../../util/collections.ts';
import type { Entry } from './entry.ts';
import { Told } from './told.ts';

export interface Run {
  readonly index: number;
  readonly id: string;
  hasPrompt: boolean;
}

/** A fork is a session of its own that starts with a copy of another's lines. The two are one run. */
export class Runs {
  readonly #all: Run[] = [];
  readonly #bySession = new Map<string, Run>();
  readonly #told = new Told();

  /** The line's run, or undefined where the line has been told before. */
  admit({ session, uuid }: Entry): Run | undefined {
    const run = getOrCreate(this.#bySession, session, () => this.#start(session));
    const earlier = this.#told.claim(uuid, run.index);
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
