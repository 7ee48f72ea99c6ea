// Streams the JSON lines of an agent's log. Memory stays bounded, however long the file or one of its lines.

import { open as openFile } from 'node:fs/promises';
import { isRecord } from '../../util/collections.ts';
import type { LogRecord } from './log-fields.ts';

type Chunks = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

const CHUNK_BYTES = 2 ** 17;
const [NEWLINE, QUOTE, BACKSLASH] = [0x0a, 0x22, 0x5c];
/** A longer line contains an image or a file, and has its long strings cut. */
const WHOLE_LINE_BYTES = 2 ** 20;
/** More than the longest command that `perms` decides, so a cut command still counts as too long. */
const KEPT_STRING_BYTES = 2 ** 18;
/** A line that is longer even with its strings cut counts as broken. */
const LINE_BYTES = 2 ** 23;

/** One line, as it arrives in pieces. */
class Line {
  #pieces: Buffer[] = [];
  #size = 0;
  #isCutting = false;
  /** The bytes so far of the string that is open, or -1. */
  #inString = -1;
  /** What is left of an escape: -1 just after the backslash, then the digits of a `\u`. */
  #escape = 0;
  #isDropping = false;

  add(piece: Buffer): void {
    if (this.#size > LINE_BYTES) return;
    this.#keep(this.#isCutting ? this.#cut(piece) : Buffer.from(piece));
    if (this.#isCutting || this.#size <= WHOLE_LINE_BYTES) return;
    this.#isCutting = true;
    this.#size = 0;
    for (const earlier of this.#pieces.splice(0)) this.#keep(this.#cut(earlier));
  }

  text(): string | undefined {
    return this.#size > LINE_BYTES ? undefined : Buffer.concat(this.#pieces).toString();
  }

  #keep(piece: Buffer): void {
    if (piece.length > 0) this.#pieces.push(piece);
    this.#size += piece.length;
  }

  #cut(piece: Buffer): Buffer {
    const kept = Buffer.allocUnsafe(piece.length);
    let size = 0;
    for (let index = 0; index < piece.length; index++) {
      const byte = piece[index] as number;
      if (this.#inString < 0) {
        if (byte === QUOTE) this.#inString = 0;
      } else if (this.#escape !== 0) {
        this.#escape = this.#escape > 0 ? this.#escape - 1 : byte === 0x75 ? 4 : 0;
      } else if (byte === QUOTE) {
        this.#inString = -1;
        this.#isDropping = false;
      } else {
        this.#isDropping = ++this.#inString > KEPT_STRING_BYTES;
        if (byte === BACKSLASH) this.#escape = -1;
      }
      if (!this.#isDropping) kept[size++] = byte;
    }
    return Buffer.from(kept.subarray(0, size));
  }
}

function* parse(line: string | undefined): Generator<LogRecord | undefined> {
  // This also takes off a byte-order mark and a carriage return.
  const text = line?.trim();
  if (text === '') return;
  let value: unknown;
  try {
    // Throwing is slow, and a file that is no log would do so on every line.
    value = text?.startsWith('{') && text.endsWith('}') ? JSON.parse(text) : undefined;
  } catch {
    value = undefined;
  }
  yield isRecord(value) ? value : undefined;
}

const spareBuffers: Buffer[] = [];

/** Each chunk overwrites the last, since fresh buffers would pile up until the next garbage collection. */
async function* chunksOf(path: string): AsyncGenerator<Uint8Array> {
  const file = await openFile(path);
  const buffer = spareBuffers.pop() ?? Buffer.allocUnsafe(CHUNK_BYTES);
  try {
    for (;;) {
      const { bytesRead } = await file.read(buffer, 0, CHUNK_BYTES, null);
      if (bytesRead === 0) return;
      yield buffer.subarray(0, bytesRead);
    }
  } finally {
    spareBuffers.push(buffer);
    await file.close();
  }
}

/**
 * Each line's object, or undefined for a broken line. Blank lines are passed over. `source` is a file's path or its
 * bytes. In a line of over 1 MB, only the start of a long string is kept.
 */
export async function* logLines(source: string | Chunks): AsyncGenerator<LogRecord | undefined> {
  const chunks: Chunks = typeof source === 'string' ? chunksOf(source) : source;
  let open: Line | undefined;
  for await (const bytes of chunks) {
    const chunk = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
      if (end - start > WHOLE_LINE_BYTES) open ??= new Line();
      open?.add(chunk.subarray(start, end));
      for (const record of parse(open ? open.text() : chunk.toString('utf8', start, end))) yield record;
      open = undefined;
      start = end + 1;
    }
    if (start === chunk.length) continue;
    open ??= new Line();
    open.add(chunk.subarray(start));
  }
  if (open) yield* parse(open.text());
}

/** The first truthy result of `pick` among the first `mostLines` lines of a log. */
export async function findInHead<Found>(
  records: AsyncIterable<LogRecord | undefined>,
  mostLines: number,
  pick: (record: LogRecord) => Found | undefined,
): Promise<Found | undefined> {
  let lines = 0;
  for await (const record of records) {
    const found = record && pick(record);
    if (found) return found;
    if (++lines === mostLines) break;
  }
  return undefined;
}
