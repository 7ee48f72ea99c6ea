// What a job has done, as a file that only grows. A run appends a claim to a target and reads the file back. The lines
// before the claim decide whether it won, and every reader sees the same ones. So runs need no lock, and a crash leaves none behind.
import { closeSync, constants, fdatasyncSync, openSync, readSync, writeSync } from 'node:fs';
import { PermsError } from '../util/errors.ts';

const CHUNK_BYTES = 2 ** 20;

interface Claim {
  readonly event: 'claim';
  readonly target: string;
  readonly run: string;
  readonly pid: number;
  readonly time: number;
  /** The approved total at that moment. */
  readonly max: number;
}

/** `released` frees the target: the command never started, or a person says that it did nothing. */
export interface Outcome {
  readonly event: 'done' | 'failed' | 'released';
  readonly target: string;
  /** The run whose claim this ends. */
  readonly run: string;
  /** The frozen data files that the command wrote. They are its output, and so no longer frozen. */
  readonly wrote?: readonly string[] | undefined;
}

interface Attempt {
  readonly claim: Claim;
  readonly state: 'started' | 'done' | 'failed';
}

export class Ledger {
  /** Each of these counts towards the total, since it may have acted. */
  readonly attempts = new Map<string, Attempt>();
  readonly outputs = new Set<string>();
  private readonly location: string;
  private readonly descriptor: number;
  private position = 0;
  private rest = Buffer.alloc(0);
  private readonly chunk = Buffer.allocUnsafe(CHUNK_BYTES);

  constructor(location: string, access: 'read' | 'append') {
    this.location = location;
    const flags = access === 'read' ? constants.O_RDONLY : constants.O_RDWR | constants.O_APPEND;
    this.descriptor = openSync(location, flags | constants.O_NOFOLLOW);
    this.readNewLines();
  }

  /** The record is on the disk when this returns. The leading line break ends any line that a full disk cut short. */
  append(record: Claim | Outcome): void {
    const line = Buffer.from(`\n${JSON.stringify(record)}\n`);
    if (writeSync(this.descriptor, line) < line.length)
      throw new PermsError(`cannot write ${this.location}: the disk is full`);
    fdatasyncSync(this.descriptor);
    this.readNewLines();
  }

  close(): void {
    closeSync(this.descriptor);
  }

  private readNewLines(): void {
    for (;;) {
      const size = readSync(this.descriptor, this.chunk, 0, CHUNK_BYTES, this.position);
      if (size === 0) return;
      this.position += size;
      const bytes = Buffer.concat([this.rest, this.chunk.subarray(0, size)]);
      const end = bytes.lastIndexOf('\n') + 1;
      this.rest = bytes.subarray(end);
      for (const line of bytes.toString('utf8', 0, end).split('\n')) if (line.trim() !== '') this.replay(line);
    }
  }

  private replay(line: string): void {
    const record = this.parse(line);
    if (!record) return;
    const attempt = this.attempts.get(record.target);
    if (record.event !== 'claim') for (const path of record.wrote ?? []) this.outputs.add(path);
    if (record.event === 'claim') {
      if (!attempt && this.attempts.size < record.max)
        this.attempts.set(record.target, { claim: record, state: 'started' });
    } else if (attempt?.claim.run === record.run && attempt.state !== 'done') {
      if (record.event === 'released') this.attempts.delete(record.target);
      else this.attempts.set(record.target, { ...attempt, state: record.event });
    }
  }

  /** A line that was cut short is skipped, since no run acted on it. Other damage may hide something that was done. */
  private parse(line: string): Claim | Outcome | undefined {
    const start = '{"event":"';
    try {
      const record = JSON.parse(line) as Claim | Outcome;
      if (typeof record.target === 'string' && ['claim', 'done', 'failed', 'released'].includes(record.event))
        return record;
    } catch {
      if (line.startsWith(start) || start.startsWith(line)) return undefined;
    }
    throw new PermsError(
      `${this.location} is damaged, so what was done is not known`,
      'a person has to find that out, and approve the rest as a new job',
    );
  }
}

const LONGEST_COMMAND_MS = 60 * 60 * 1000;

/** A guess, used only in messages. A target that was started is never repeated, whether or not it is still running. */
export function isRunning({ state, claim }: Attempt): boolean {
  try {
    return state === 'started' && Date.now() - claim.time < LONGEST_COMMAND_MS && process.kill(claim.pid, 0);
  } catch {
    return false;
  }
}
