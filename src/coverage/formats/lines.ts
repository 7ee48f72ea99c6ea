import { createReadStream } from 'node:fs';
import { Malformed } from '../tally.ts';

const LONGEST_LINE = 2 ** 20;

/** Streams the trimmed lines that are not blank. `readline` takes several times as long over millions of lines. */
export async function forEachLine(path: string, visit: (line: string) => void): Promise<void> {
  let number = 0;
  const take = (raw: string): void => {
    number++;
    const line = raw.trim();
    if (line !== '') visit(line);
  };
  try {
    let rest = '';
    for await (const chunk of createReadStream(path, 'utf8')) {
      const text: string = rest + chunk;
      // A last CR waits for the next chunk, which may start with its LF.
      const lines = text.split(text.includes('\r') ? /\r\n|\n|\r(?!$)/ : '\n');
      rest = lines.pop() ?? '';
      lines.forEach(take);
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
