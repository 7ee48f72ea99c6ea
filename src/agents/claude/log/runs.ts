// Groups sessions into runs. A fork is a session that starts with a copy of another's lines, and the two count as one
// run.
import { getOrCreate } from '../../../util/collections.ts';
import type { LogLine } from './records.ts';

export interface Run {
  readonly index: number;
  readonly id: string;
  hasPrompt: boolean;
}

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

/** 53 bits, and never zero. Among a million ids, two share one in about one reading of 18,000. */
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
