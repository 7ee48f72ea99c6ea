import { createReadStream } from 'node:fs';
import { Malformed } from '../tally.ts';

const LONGEST_LINE = 2 ** 20;

/** Takes the line at `start` where it can, and returns where the next one begins. Otherwise it returns `start`. */
type Shortcut = (text: string, start: number) => number;

/** Streams the trimmed lines that are not blank. `readline` takes several times as long over millions of lines. */
export async function forEachLine(path: string, visit: (line: string) => void, shortcut?: Shortcut): Promise<void> {
  let number = 0;
  const take = (raw: string): void => {
    number++;
    const line = raw.trim();
    if (line !== '') visit(line);
  };
  // A last CR waits for the next chunk, which may start with its LF.
  const lineEnd = /\r\n|\n|\r(?!$)/g;
  const takeWholeLines = (text: string): string => {
    for (let start = 0; ; ) {
      const next = shortcut ? shortcut(text, start) : start;
      if (next > start) {
        number++;
        start = next;
        continue;
      }
      lineEnd.lastIndex = start;
      if (!lineEnd.test(text)) return text.slice(start);
      take(text.slice(start, lineEnd.lastIndex));
      start = lineEnd.lastIndex;
    }
  };
  try {
    let rest = '';
    for await (const chunk of createReadStream(path, 'utf8')) {
      rest = takeWholeLines(rest + chunk);
      if (rest.length > LONGEST_LINE) throw new Malformed('the next line is longer than 1 MiB');
    }
    take(rest);
  } catch (error) {
    throw error instanceof Malformed ? new Malformed(`at line ${number}, ${error.message}`) : error;
  }
}

/** A slice of a string keeps the whole chunk in memory; a copy does not. */
export function detached(text: string): string {
  return Buffer.from(text).toString();
}
