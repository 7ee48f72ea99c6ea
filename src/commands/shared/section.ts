import { paint } from './terminal.ts';

const TITLE_WIDTH = 10;
const WIDTH = 100;

/** The columns that a line may fill. */
export function lineWidth(): number {
  return Math.min(WIDTH, process.stdout.columns || WIDTH);
}

function wrap(text: string, width: number): string[] {
  const lines = [''];
  // A command in backticks stays on one line, so that it can be copied.
  for (const word of text.match(/(?:`[^`]*`|\S)+/g) ?? []) {
    const line = lines.at(-1) ?? '';
    if (line !== '' && line.length + 1 + word.length > width) lines.push(word);
    else lines[lines.length - 1] = line === '' ? word : `${line} ${word}`;
  }
  return lines;
}

/** Paragraphs beside a title. Those that are false or undefined are left out. */
export function section(title: string, paragraphs: readonly (string | false | undefined)[]): string[] {
  const width = lineWidth() - TITLE_WIDTH;
  const lines = paragraphs.flatMap((text) => (text ? wrap(text, width) : []));
  return lines.map(
    (line, index) => (index === 0 ? paint('bold', title.padEnd(TITLE_WIDTH)) : ' '.repeat(TITLE_WIDTH)) + line,
  );
}
