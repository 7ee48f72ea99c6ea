// Reads the markers that git leaves in a file that it could not merge, in the styles merge, diff3 and zdiff3.

export interface Conflict {
  /** The file with each conflict decided for that side. */
  readonly ours: string;
  readonly theirs: string;
  /** Undefined unless each conflict shows its base. */
  readonly base: string | undefined;
  /** Each conflict, with its markers. */
  readonly hunks: readonly { readonly offset: number; readonly text: string }[];
}

/** Where the first conflict starts, or -1. */
export function conflictOffset(text: string): number {
  return text.search(/(?<=^\uFEFF?)<{7,} /m);
}

/** Undefined where the markers are out of order or one is missing. */
export function parseConflict(text: string): Conflict | undefined {
  const sides = { ours: '', base: '', theirs: '' };
  const hunks: { offset: number; text: string }[] = [];
  let side: keyof typeof sides | undefined;
  let [offset, start, size, bases] = [0, 0, 0, 0];
  for (const line of text.split(/(?<=\n)/)) {
    const marker = /^(?:<{7,}(?= )|\|{7,}(?=\s)|={7,}(?=\r?$)|>{7,}(?= ))/m.exec(line)?.[0];
    const sign = marker && (side ? marker.length === size : marker[0] === '<') ? marker[0] : undefined;
    if (sign === '<' && !side) [side, start, size] = ['ours', offset, marker?.length ?? 0];
    else if (sign === '|' && side === 'ours') [side, bases] = ['base', bases + 1];
    else if (sign === '=' && side !== 'theirs') side = 'theirs';
    else if (sign === '>' && side === 'theirs') {
      hunks.push({ offset: start, text: text.slice(start, offset + line.length) });
      side = undefined;
    } else if (sign) return undefined;
    else for (const each of side ? [side] : (['ours', 'base', 'theirs'] as const)) sides[each] += line;
    offset += line.length;
  }
  if (side || hunks.length === 0) return undefined;
  return { ...sides, base: bases === hunks.length ? sides.base : undefined, hunks };
}
