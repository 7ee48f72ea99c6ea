import { foldedNames, foldGlob } from './glob.ts';
import { indexGlobs } from './glob-index.ts';
import { patternGlob, patternMatcher } from './path-pattern.ts';
import type { PathEntry } from './policy.ts';
import { isLooser } from './verdict.ts';

export function isInHome(entry: PathEntry): boolean {
  return entry.pattern.startsWith('~/');
}

/** Returns a function that finds the strictest entry on editing a file. What may not be read may not be edited. */
export function editEntryFinder(entries: readonly PathEntry[]): (path: string) => PathEntry | undefined {
  const lookUp = indexGlobs(
    entries
      .filter((entry) => !isInHome(entry) && (entry.access === 'edit' || entry.verdict === 'deny'))
      .map((entry) => [foldGlob(patternGlob(entry.pattern)), { entry, spares: entry.except?.map(patternMatcher) }]),
  );
  return (path) => {
    let strictest: PathEntry | undefined;
    for (const { value } of lookUp(foldedNames(path))) {
      if (value.spares?.some((spares) => spares(path))) continue;
      if (!strictest || isLooser(strictest.verdict, value.entry.verdict)) strictest = value.entry;
    }
    return strictest;
  };
}
