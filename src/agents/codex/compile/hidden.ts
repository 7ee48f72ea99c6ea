// The `deny` entries, which hide a path from reading.
import type { Loss } from '../../../core/agent.ts';
import { ANY_FOLDERS } from '../../../core/glob.ts';
import { patternMatcher, patternSteps } from '../../../core/path-pattern.ts';
import { nameOf } from '../../../core/paths.ts';
import type { PathEntry, PathPattern } from '../../../core/policy.ts';
import { listed } from '../../../core/words.ts';

export interface Hidden {
  readonly path: string;
  readonly entry: PathEntry;
}

/** How many letters of a spared name are spelt out. Each takes a glob. */
const SPARED_LETTERS = 4;

/** A character that Codex cannot take literally becomes any character, which hides more and never less. */
function spell(pattern: PathPattern): string {
  return patternSteps(pattern.replace(/(?<=.)\/\*\*$/, (end) => (/(?<!\\)\*./.test(pattern.slice(0, -2)) ? end : '')))
    .map((step) =>
      step === ANY_FOLDERS
        ? step
        : step.map((token) => (typeof token === 'string' ? token.replace(/[*?[\]{}\\\p{Cc}]/u, '?') : '*')).join(''),
    )
    .join('/');
}

/** Globs for all that follows `start` and does not begin with one of the stems. */
function allBut(start: string, stems: readonly string[]): string[] {
  if (stems.includes('')) return [`${start}*.*`];
  const letters = [...new Set(stems.map((stem) => stem.charAt(0)))].sort();
  return [
    `${start}[!${letters.join('')}]*`,
    ...letters.flatMap((letter) =>
      allBut(
        start + letter,
        stems.filter((stem) => stem.startsWith(letter)).map((stem) => stem.slice(1)),
      ),
    ),
  ];
}

/** A glob deny beats every other entry, so an exception has to be spelt into the glob. */
export function hiddenPaths(
  paths: readonly PathEntry[],
  files: readonly string[],
): { hidden: Hidden[]; losses: Loss[] } {
  const losses: Loss[] = [];
  const reads = paths.filter(({ access, verdict }) => access === 'read' && verdict !== 'allow');
  const asks = reads.filter(({ verdict }) => verdict === 'ask').map(({ pattern }) => pattern);
  if (asks.length > 0) losses.push({ message: 'It cannot ask before reading, so these are hidden', paths: asks });
  const hidden = reads.flatMap((entry) => {
    const spares = (entry.except ?? []).map(patternMatcher);
    const start = /^\*\*\/([\w.-]+)\*$/.exec(entry.pattern)?.[1];
    const spared =
      spares.length === 0
        ? []
        : files.filter(patternMatcher(entry.pattern)).filter((path) => spares.some((matches) => matches(path)));
    // Only what is plainly an example: sparing `.env.prod*` for the sake of one file would open others.
    const stemOf = (path: string): string | undefined =>
      start && nameOf(path).startsWith(start)
        ? /^(example|sample|template)$/.exec(nameOf(path).slice(start.length))?.[0].slice(0, SPARED_LETTERS + 1)
        : undefined;
    const stems = [...new Set(spared.flatMap((path) => stemOf(path) ?? []))];
    const lost = spared.filter((path) => !stemOf(path));
    if (lost.length > 0)
      losses.push({ message: 'A glob there takes no exception, so these are hidden too', paths: lost });
    if (stems.length === 0) return [{ path: spell(entry.pattern), entry }];
    const open = listed(stems.map((stem) => `${start}${stem}*`));
    losses.push({
      message: `To leave examples readable, ${open} stays readable, and so do shorter beginnings of that`,
      paths: [],
    });
    return allBut(`**/${start}`, stems).map((path) => ({ path, entry }));
  });
  return { hidden, losses };
}
