import { createReadStream } from 'node:fs';
import { systemErrorCode } from '../../../util/errors.ts';
import type { LogRecord } from '../../log-fields.ts';
import { logLines } from '../../log-lines.ts';

/** zstd can grow 30,000-fold, so it is fed in small pieces. */
const PIECE_BYTES = 2 ** 10;

async function* unpacked(file: string): AsyncGenerator<Uint8Array> {
  const { Decompress } = await import('fzstd');
  const blocks: Uint8Array[] = [];
  const stream = new Decompress((block) => blocks.push(block));
  for await (const chunk of createReadStream(file) as AsyncIterable<Buffer>) {
    for (let start = 0; start < chunk.length; start += PIECE_BYTES) {
      stream.push(chunk.subarray(start, start + PIECE_BYTES));
      yield* blocks.splice(0);
    }
  }
  stream.push(new Uint8Array(), true);
  yield* blocks;
}

/** Each line's object, or undefined for a broken one. What cannot be read or unpacked counts as one broken line. */
export async function* recordsOf(file: string): AsyncGenerator<LogRecord | undefined> {
  try {
    yield* logLines(/\.zst$/i.test(file) ? unpacked(file) : file);
  } catch (error) {
    // Codex moves a log when it archives or packs it.
    if (systemErrorCode(error) !== 'ENOENT') yield undefined;
  }
}
