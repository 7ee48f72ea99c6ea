// Lists of file names as the catalog writes them, such as `Dockerfile* *.{yml,yaml}`, and how to look a name up in one.
import { braceExpand } from 'minimatch';
import { LIMITS, refuseCostlyGlob } from '../util/limits.ts';
import { WildcardIndex } from './indexes.ts';
import { matchesWildcard, starPattern, type Wildcard } from './wildcard.ts';

export function splitWords(text = ''): string[] {
  return text.match(/\S+/g) ?? [];
}

/** A list that is written as words, with its braces expanded: `a.{x,y} b` is `a.x`, `a.y` and `b`. */
export function words(text = ''): string[] {
  return splitWords(text).flatMap((word) => braceExpand(word));
}

/** Expands the braces in globs from a user's file, and refuses any too costly to match. The error quotes `written`. */
export function expandBraces(written: string, globs: readonly string[], nobrace = false): string[] {
  const expanded = globs.flatMap((glob) => braceExpand(glob, { nobrace, braceExpandMax: LIMITS.globAlternatives + 1 }));
  refuseCostlyGlob(written, expanded);
  return expanded;
}

/**
 * Returns a function that finds a name's value, in any letter case. A `*` in an entry is any text. Where several
 * match, an exact name wins, then one with a fixed extension (`*.yml` before `Dockerfile.*`), then the first.
 */
export function nameIndex<Value>(entries: readonly (readonly [string, Value])[]): (name: string) => Value | undefined {
  const index = new WildcardIndex<{ wildcard: Wildcard; value: Value; rank: number }>();
  for (const [position, [name, value]] of entries.entries()) {
    const wildcard = starPattern(name.toLowerCase());
    const tier = Number(name.includes('*')) + Number(/\*[^.]*$/.test(name));
    index.add(wildcard, { wildcard, value, rank: tier * entries.length + position });
  }
  return (written) => {
    const name = written.toLowerCase();
    const matches = index.candidates(name).filter(({ wildcard }) => matchesWildcard(wildcard, name));
    return matches.sort((a, b) => a.rank - b.rank)[0]?.value;
  };
}

export function nameSet(names: readonly string[]): (name: string) => boolean {
  const find = nameIndex(names.map((name) => [name, true]));
  return (name) => find(name) ?? false;
}
