// The text of a file, positions in it, and edits to it.
import { lowerBound } from './collections.ts';

export interface SourceFile {
  /** From the repository's root, or absolute for a file outside it. */
  readonly path: string;
  readonly text: string;
}

/** A stretch of a text, in UTF-16 units. */
export interface Range {
  readonly offset: number;
  readonly length: number;
}

/** Lines and columns start at 1. */
export interface Position {
  readonly line: number;
  readonly column: number;
}

/** Returns a function that finds the position of an offset. A byte-order mark takes no column. */
export function positionFinder(text: string): (offset: number) => Position {
  const starts = [text.startsWith('\uFEFF') ? 1 : 0];
  for (const match of text.matchAll(/\r\n?|\n/g)) starts.push(match.index + match[0].length);
  return (offset) => {
    const line = Math.max(1, lowerBound(starts, offset + 1));
    return { line, column: Math.max(1, offset - (starts[line - 1] ?? 0) + 1) };
  };
}

export interface TextEdit extends Range {
  readonly text: string;
}

/** The edits must not overlap. Insertions at one offset keep their order. */
export function applyEdits(text: string, edits: readonly TextEdit[]): string {
  let result = '';
  let copied = 0;
  for (const edit of edits.toSorted((a, b) => a.offset - b.offset)) {
    result += text.slice(copied, edit.offset) + edit.text;
    copied = edit.offset + edit.length;
  }
  return result + text.slice(copied);
}

export function lineEndOf(text: string): string {
  return /\r\n|\n|\r/.exec(text)?.[0] ?? '\n';
}
