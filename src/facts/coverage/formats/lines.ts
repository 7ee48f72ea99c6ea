import { open } from 'node:fs/promises';
import { Malformed } from '../report.ts';

/** In bytes. It is also the size of the read buffer. */
const LONGEST_LINE = 2 ** 20;
export const LF = 0x0a;
export const CR = 0x0d;

/** A position at the start of a line. */
export interface Cursor {
  /** Whole lines only, so the last byte ends one. */
  readonly bytes: Buffer;
  at: number;
  /** The number of lines read so far. */
  line: number;
}

/** Takes as many lines as it can straight from the bytes, and moves the cursor past them. */
type FastPath = (cursor: Cursor) => void;

function visitLines(cursor: Cursor, visit: (line: string) => void, fastPath?: FastPath): void {
  const { bytes } = cursor;
  for (fastPath?.(cursor); cursor.at < bytes.length; fastPath?.(cursor)) {
    let end = cursor.at;
    while (bytes[end] !== LF && bytes[end] !== CR) end++;
    const line = bytes.toString('utf8', cursor.at, end).trim();
    cursor.at = end + (bytes[end] === CR && bytes[end + 1] === LF ? 2 : 1);
    cursor.line++;
    if (line !== '') visit(line);
  }
}

/** A final CR does not count yet, since the next chunk may start with its LF. */
function endOfWholeLines(bytes: Buffer): number {
  return Math.max(bytes.lastIndexOf(LF), bytes.subarray(0, -1).lastIndexOf(CR)) + 1;
}

/** Streams the trimmed lines that are not blank. `readline` takes several times as long over millions of lines. */
export async function forEachLine(path: string, visit: (line: string) => void, fastPath?: FastPath): Promise<void> {
  const file = await open(path);
  const buffer = Buffer.allocUnsafe(LONGEST_LINE);
  let cursor: Cursor = { bytes: buffer, at: 0, line: 0 };
  try {
    for (let filled = 0, isLast = false; !isLast; ) {
      if (filled === buffer.length) throw new Malformed('the next line is longer than 1 MiB');
      const { bytesRead } = await file.read(buffer, filled, buffer.length - filled);
      filled += bytesRead;
      isLast = bytesRead === 0;
      if (isLast) buffer[filled++] = LF;
      const end = endOfWholeLines(buffer.subarray(0, filled));
      cursor = { bytes: buffer.subarray(0, end), at: 0, line: cursor.line };
      visitLines(cursor, visit, fastPath);
      filled = buffer.copy(buffer, 0, end, filled);
    }
  } catch (error) {
    throw error instanceof Malformed ? new Malformed(`at line ${cursor.line}, ${error.message}`) : error;
  } finally {
    await file.close();
  }
}
