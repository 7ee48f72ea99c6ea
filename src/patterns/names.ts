// Lists of file names as the catalog writes them, such as `Dockerfile* *.{yml,yaml}`, and how to look a name up in one.
import { getOrCreate } from '../util/collections.ts';

const ENDING_LENGTH = 4;

export function splitWords(text = ''): string[] {
  return text.match(/\S+/g) ?? [];
}

/** A list that is written as words, with its braces expanded: `a.{x,y} b` is `a.x`, `a.y` and `b`. */
export function words(text = ''): string[] {
  const found: string[] = [];
  for (const word of splitWords(text)) {
    if (word.includes('{')) found.push(...addChoices(word, new Set()));
    else found.push(word);
  }
  return found;
}

/** Expands the innermost braces first. The catalog has no ranges or escapes, and minimatch would be slow to start. */
function addChoices(word: string, found: Set<string>): Set<string> {
  const close = word.indexOf('}');
  const open = word.lastIndexOf('{', close);
  const choices = open < 0 || close < 0 ? [] : word.slice(open + 1, close).split(',');
  if (choices.length < 2) return found.add(word);
  for (const choice of choices) addChoices(word.slice(0, open) + choice + word.slice(close + 1), found);
  return found;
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
  // A repository's names have few endings, and most patterns cannot match a given one.
  const byEnding = new Map<string, typeof patterns>();
  const endingIn = (ending: string): typeof patterns =>
    getOrCreate(byEnding, ending, () =>
      patterns.filter(({ parts }) => ending.endsWith((parts.at(-1) as string).slice(-ENDING_LENGTH))),
    );
  return (written) => {
    const name = written.toLowerCase();
    if (exact.has(name)) return exact.get(name);
    return endingIn(name.slice(-ENDING_LENGTH)).find(({ parts }) => hasInOrder(name, parts))?.value;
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
