// For a deny that cannot have exceptions: `.env*` becomes several globs that together miss `.env.example`.
import type { Loss } from '../../model/agent.ts';
import type { PathEntry } from '../../model/policy.ts';
import { patternMatcher } from '../../patterns/path-pattern.ts';
import { nameOf } from '../../util/paths.ts';
import { listed } from '../../util/words.ts';

/** The globs exclude only this many letters of `example`, since each letter takes one more glob. */
const EXCEPTION_PREFIX_LENGTH = 5;

interface ExcludingGlobs {
  /** Empty where no existing file can be left out, so the plain pattern will do. */
  readonly globs: readonly string[];
  /** The names that stay readable, such as `.env.examp*`. So do their prefixes, such as `.env.ex`. */
  readonly open: readonly string[];
  /** Existing files that are exceptions in the entry, and that the globs hide anyway. */
  readonly lost: readonly string[];
}

/** `anyBut` gives the agent's class for one character that is none of the letters. */
export function globsExcluding(
  entry: PathEntry,
  files: readonly string[],
  anyBut: (letters: readonly string[]) => string,
): ExcludingGlobs {
  const allBut = (prefix: string, stems: readonly string[]): string[] => {
    if (stems.includes('')) return [`${prefix}*.*`];
    const letters = [...new Set(stems.map((stem) => stem.charAt(0)))].sort();
    const restsAfter = (letter: string): string[] =>
      stems.filter((stem) => stem.startsWith(letter)).map((stem) => stem.slice(1));
    return [
      `${prefix}${anyBut(letters)}*`,
      ...letters.flatMap((letter) => allBut(prefix + letter, restsAfter(letter))),
    ];
  };
  const exceptions = (entry.except ?? []).map(patternMatcher);
  const start = /^\*\*\/([\w.-]+)\*$/.exec(entry.pattern)?.[1];
  const excepted =
    exceptions.length === 0
      ? []
      : files.filter(patternMatcher(entry.pattern)).filter((path) => exceptions.some((matches) => matches(path)));
  // Only obvious examples are left out: leaving out `.env.prod*` for the sake of one file would expose others.
  const stemOf = (path: string): string | undefined =>
    start && nameOf(path).startsWith(start)
      ? /^(example|sample|template)$/.exec(nameOf(path).slice(start.length))?.[0].slice(0, EXCEPTION_PREFIX_LENGTH)
      : undefined;
  const stems = [...new Set(excepted.flatMap((path) => stemOf(path) ?? []))];
  return {
    globs: stems.length > 0 ? allBut(`**/${start}`, stems) : [],
    open: stems.map((stem) => `${start}${stem}*`),
    lost: excepted.filter((path) => !stemOf(path)),
  };
}

export function lossesOf({ open, lost }: ExcludingGlobs): Loss[] {
  const message = `To leave examples readable, ${listed(open)} stays readable, and so do shorter beginnings of that`;
  return [
    ...(lost.length > 0 ? [{ message: 'A glob there takes no exception, so these are hidden too', paths: lost }] : []),
    ...(open.length > 0 ? [{ message, paths: [], brief: `${listed(open)} stays readable` }] : []),
  ];
}
