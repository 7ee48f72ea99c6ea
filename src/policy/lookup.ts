import type { PathEntry, PathPattern } from '../model/policy.ts';
import { isLooser } from '../model/verdict.ts';
import { indexGlobsInAnyCase } from '../patterns/indexes.ts';
import { patternGlob, patternMatcher } from '../patterns/path-pattern.ts';

export function isInHome(entry: PathEntry): boolean {
  return entry.pattern.startsWith('~/');
}

/** The files that a pattern matches. A quick search for its longest literal word rules most of them out first. */
export function filesMatching(pattern: PathPattern, files: readonly string[]): string[] {
  const longest = pattern.split(/\W/).reduce((a, b) => (b.length > a.length ? b : a));
  const [part, matches] = [new RegExp(longest, 'i'), patternMatcher(pattern)];
  return files.filter((path) => part.test(path) && matches(path));
}

/** Returns a function that finds the strictest entry on editing a file. What may not be read may not be edited. */
export function editEntryFinder(entries: readonly PathEntry[]): (path: string) => PathEntry | undefined {
  const lookUp = indexGlobsInAnyCase(
    entries
      .filter((entry) => !isInHome(entry) && (entry.access === 'edit' || entry.verdict === 'deny'))
      .map((entry) => [patternGlob(entry.pattern), { entry, exceptions: entry.except?.map(patternMatcher) }]),
  );
  return (path) => {
    let strictest: PathEntry | undefined;
    for (const { value } of lookUp(path)) {
      if (value.exceptions?.some((matches) => matches(path))) continue;
      if (!strictest || isLooser(strictest.verdict, value.entry.verdict)) strictest = value.entry;
    }
    return strictest;
  };
}
