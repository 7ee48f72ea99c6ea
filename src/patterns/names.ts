// Lists of file names as the catalog writes them, such as `Dockerfile* *.{yml,yaml}`, and how to look a name up in one.
import { braceExpand } from 'minimatch';
import { LIMITS, refuseCostlyGlob } from '../util/limits.ts';

export function splitWords(text = ''): string[] {
  return text.match(/\S+/g) ?? [];
}

/** A list that is written as words, with its braces expanded: `a.{x,y} b` is `a.x`, `a.y` and `b`. */
export function words(text = ''): string[] {
  return splitWords(text).flatMap((word) => (word.includes('{') ? braceExpand(word) : word));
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
  const exact = new Map<string, Value>();
  const starred: { parts: string[]; value: Value }[][] = [[], []];
  for (const [written, value] of entries) {
    const name = written.toLowerCase();
    if (name.includes('*')) starred[Number(/\*[^.]*$/.test(name))]?.push({ parts: name.split('*'), value });
    else if (!exact.has(name)) exact.set(name, value);
  }
  const patterns = starred.flat();
  return (written) => {
    const name = written.toLowerCase();
    return exact.has(name) ? exact.get(name) : patterns.find(({ parts }) => hasInOrder(name, parts))?.value;
  };
}

/** Whether a name starts with the first part, ends with the last, and has the others between them. */
function hasInOrder(name: string, parts: readonly string[]): boolean {
  const last = parts[parts.length - 1] as string;
  if (!name.endsWith(last) || !name.startsWith(parts[0] as string)) return false;
  let at = 0;
  for (let index = 0; index < parts.length - 1 && at >= 0; index++) {
    const found = name.indexOf(parts[index] as string, at);
    at = found < 0 ? found : found + (parts[index] as string).length;
  }
  return at >= 0 && at <= name.length - last.length;
}

export function nameSet(names: readonly string[]): (name: string) => boolean {
  const find = nameIndex(names.map((name) => [name, true]));
  return (name) => find(name) ?? false;
}
