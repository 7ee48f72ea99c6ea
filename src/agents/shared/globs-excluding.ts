// Where a deny can take no exception, it is spelt as several globs that leave the example files out.
import type { Loss } from '../../model/agent.ts';
import type { PathEntry } from '../../model/policy.ts';
import { patternMatcher } from '../../patterns/path-pattern.ts';
import { nameOf } from '../../util/paths.ts';
import { listed } from '../../util/words.ts';

/** How many letters of a spared name are spelt out. Each takes a glob. */
const SPARED_LETTERS = 5;

export interface ExcludingGlobs {
  /** Empty where no existing file can be spared, so the plain pattern will do. */
  readonly globs: readonly string[];
  /** What the globs leave open, along with its shorter beginnings. */
  readonly open: readonly string[];
  /** Existing files that the entry spares and the globs do not. */
  readonly lost: readonly string[];
}

/** `anyBut` gives the agent's class for one character that is none of the letters. */
export function globsExcluding(
  entry: PathEntry,
  files: readonly string[],
  anyBut: (letters: readonly string[]) => string,
): ExcludingGlobs {
  const allBut = (lead: string, stems: readonly string[]): string[] => {
    if (stems.includes('')) return [`${lead}*.*`];
    const letters = [...new Set(stems.map((stem) => stem.charAt(0)))].sort();
    const restsAfter = (letter: string): string[] =>
      stems.filter((stem) => stem.startsWith(letter)).map((stem) => stem.slice(1));
    return [`${lead}${anyBut(letters)}*`, ...letters.flatMap((letter) => allBut(lead + letter, restsAfter(letter)))];
  };
  const spares = (entry.except ?? []).map(patternMatcher);
  const start = /^\*\*\/([\w.-]+)\*$/.exec(entry.pattern)?.[1];
  const spared =
    spares.length === 0
      ? []
      : files.filter(patternMatcher(entry.pattern)).filter((path) => spares.some((matches) => matches(path)));
  // Only what is plainly an example: sparing `.env.prod*` for the sake of one file would open others.
  const stemOf = (path: string): string | undefined =>
    start && nameOf(path).startsWith(start)
      ? /^(example|sample|template)$/.exec(nameOf(path).slice(start.length))?.[0].slice(0, SPARED_LETTERS)
      : undefined;
  const stems = [...new Set(spared.flatMap((path) => stemOf(path) ?? []))];
  return {
    globs: stems.length > 0 ? allBut(`**/${start}`, stems) : [],
    open: stems.map((stem) => `${start}${stem}*`),
    lost: spared.filter((path) => !stemOf(path)),
  };
}

export function lossesOf({ open, lost }: ExcludingGlobs): Loss[] {
  const message = `To leave examples readable, ${listed(open)} stays readable, and so do shorter beginnings of that`;
  return [
    ...(lost.length > 0 ? [{ message: 'A glob there takes no exception, so these are hidden too', paths: lost }] : []),
    ...(open.length > 0 ? [{ message, paths: [] }] : []),
  ];
}
