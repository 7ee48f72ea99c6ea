import { open } from 'node:fs/promises';
import { Malformed } from '../report.ts';

/** It is also the most that is read at once. */
const LONGEST_LINE = 2 ** 20;

/** Streams the trimmed lines that are not blank. `readline` has no limit on a line's length, and is slower. */
export async function forEachLine(path: string, visit: (line: string) => void): Promise<void> {
  const file = await open(path);
  const buffer = Buffer.allocUnsafe(LONGEST_LINE);
  let lineNumber = 0;
  try {
    for (let filled = 0, isLast = false; !isLast; ) {
      if (filled === buffer.length) throw new Malformed('the next line is longer than 1 MiB');
      const { bytesRead } = await file.read(buffer, filled, buffer.length - filled);
      filled += bytesRead;
      isLast = bytesRead === 0;
      if (isLast) filled += buffer.write('\n', filled);
      // A final CR waits for the next bytes, which may start with its LF.
      const bytes = buffer.subarray(0, filled);
      const end = Math.max(bytes.lastIndexOf('\n'), bytes.subarray(0, -1).lastIndexOf('\r')) + 1;
      const text = bytes.toString('utf8', 0, end).replace(/\r\n?/g, '\n');
      for (const line of text.split('\n').slice(0, -1)) {
        lineNumber++;
        if (line.trim() !== '') visit(line.trim());
      }
      filled = buffer.copy(buffer, 0, end, filled);
    }
  } catch (error) {
    throw error instanceof Malformed ? new Malformed(`at line ${lineNumber}, ${error.message}`) : error;
  } finally {
    await file.close();
  }
}
