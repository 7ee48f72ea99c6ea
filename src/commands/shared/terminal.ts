// All that the command line prints goes through here, so that colour, wrapping and escaping are done one way.
import { writeSync } from 'node:fs';
import { mapStrings } from '../../util/collections.ts';
import { PermsError } from '../../util/errors.ts';

/** Control characters, and those that reorder or hide text. */
const UNSAFE_CHARS = /[\p{Cc}\u061C\u200E\u200F\u2028-\u202E\u2066-\u2069]/gu;

function escaped(char: string): string {
  return `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`;
}

/** Escapes the characters in a repository's text that a terminal would act on. Apply it before `paint`. */
export function inert<Data>(data: Data): Data {
  return mapStrings(data, (text) => text.replace(UNSAFE_CHARS, (char) => (char === '\t' ? ' ' : escaped(char))));
}

const CODES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, blue: 34 } as const;
export type Colour = keyof typeof CODES;

export function paint(colour: Colour, text: string, stream: NodeJS.WriteStream = process.stdout): string {
  return stream.isTTY && !process.env.NO_COLOR && process.env.TERM !== 'dumb'
    ? `\u001b[${CODES[colour]}m${text}\u001b[0m`
    : text;
}

export const VERDICT_COLOURS = { allow: 'green', ask: 'yellow', deny: 'red' } as const;

export function print(lines: readonly string[]): void {
  if (lines.length > 0) process.stdout.write(`${lines.join('\n')}\n`);
}

/** For a whole file, such as the report's page, which goes out as it is. */
export function printFile(text: string): void {
  process.stdout.write(text);
}

/** For the hook's one short line, which is not worth the time that setting up a stream takes. */
export function printAtOnce(text: string): void {
  writeSync(1, text);
}

export function printJson(data: unknown): void {
  print([JSON.stringify(data, null, 2).replace(UNSAFE_CHARS, (char) => (char === '\n' ? char : escaped(char)))]);
}

const MESSAGE_COLOURS = { error: 'red', warning: 'yellow', note: 'blue', help: 'blue' } as const;

export function tell(kind: keyof typeof MESSAGE_COLOURS, text: string): void {
  process.stderr.write(
    `${paint(MESSAGE_COLOURS[kind], `${kind}:`, process.stderr)} ${(kind === 'help' ? text.split('\n') : [text]).map(inert).join('\n')}\n`,
  );
}

/** Runs work that reports its steps. They are shown only on a terminal, and only after the first second. */
export async function withProgress<Result>(
  work: (onProgress: (text: string) => void) => Promise<Result>,
): Promise<Result> {
  let current = '';
  let isShown = false;
  const show = (text = current): void => {
    current = text;
    if (current === '' || process.uptime() < 1 || !process.stderr.isTTY) return;
    isShown = true;
    process.stderr.write(`\r\u001b[K${inert(current).slice(0, (process.stderr.columns || 80) - 2)}…`);
  };
  const timer = setInterval(show, 250).unref();
  try {
    return await work(show);
  } finally {
    clearInterval(timer);
    if (isShown) process.stderr.write('\r\u001b[K');
  }
}

/** Passes on what another program printed, over any line of progress. */
export function relay(output: string): void {
  const lines = output
    .replace(/\r?\n$/, '')
    .split(/\r?\n/)
    .map(inert);
  process.stderr.write(`${process.stderr.isTTY ? '\r\u001b[K' : ''}${lines.join('\n')}\n`);
}

/** Only a person at a terminal can answer. */
export async function confirm(question: string): Promise<boolean> {
  if (!process.stdin.isTTY) throw new PermsError('there is no terminal to ask on', 'run it at one, or add --yes');
  const reader = (await import('node:readline')).createInterface({ input: process.stdin, output: process.stderr });
  const answer = await new Promise<string>((resolve) =>
    reader.on('close', () => resolve('')).question(`${question} [y/N] `, resolve),
  );
  reader.close();
  return /^y(es)?$/i.test(answer.trim());
}

const TITLE_WIDTH = 10;
const WIDTH = 100;

export function lineWidth(): number {
  return Math.min(WIDTH, process.stdout.columns || WIDTH);
}

export function wrap(text: string, width: number): string[] {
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
