import { getOrCreate } from '../util/collections.ts';

export function splitWords(text = ''): string[] {
  return text.match(/\S+/g) ?? [];
}

/** A list written as words, which keeps long tables short. */
export function words(text: string): string[] {
  const written = splitWords(text);
  if (!text.includes('{')) return written;
  const all: string[] = [];
  for (const word of written) addAlternatives(word, all);
  return all;
}

/** `a.{x,y}` stands for `a.x` and `a.y`. */
function addAlternatives(word: string, all: string[]): void {
  const open = word.indexOf('{');
  const close = open < 0 ? -1 : word.indexOf('}', open);
  if (close < 0) return void all.push(word);
  for (const choice of word.slice(open + 1, close).split(','))
    addAlternatives(word.slice(0, open) + choice + word.slice(close + 1), all);
}

const PREFIX_LENGTH = 4;

/**
 * Finds the value of a name, in any case, among names that may hold `*`. An exact name wins, then a fixed extension,
 * then the order given. A name with a star must fix its extension or its first four characters, which index it.
 */
export function nameIndex<Value>(entries: Iterable<readonly [string, Value]>): (name: string) => Value | undefined {
  type Glob = { parts: string[]; value: Value };
  const exact = new Map<string, Value>();
  const byExtension = new Map<string, Glob[]>();
  const byPrefix = new Map<string, Glob[]>();
  for (const [written, value] of entries) {
    const name = written.toLowerCase();
    const extension = name.slice(name.lastIndexOf('.') + 1);
    const glob = { parts: name.split('*'), value };
    if (glob.parts.length === 1) getOrCreate(exact, name, () => value);
    else if (extension.includes('*')) getOrCreate(byPrefix, name.slice(0, PREFIX_LENGTH), () => []).push(glob);
    else getOrCreate(byExtension, extension, () => []).push(glob);
  }
  return (written) => {
    const name = written.toLowerCase();
    const fits = ({ parts }: Glob): boolean => fitsParts(name, parts);
    return (
      exact.get(name) ??
      byExtension.get(name.slice(name.lastIndexOf('.') + 1))?.find(fits)?.value ??
      byPrefix.get(name.slice(0, PREFIX_LENGTH))?.find(fits)?.value
    );
  };
}

export function nameSet(names: readonly string[]): (name: string) => boolean {
  const find = nameIndex(names.map((name) => [name, true] as const));
  return (name) => find(name) ?? false;
}

function fitsParts(name: string, parts: readonly string[]): boolean {
  const first = parts[0] as string;
  const last = parts[parts.length - 1] as string;
  if (!name.startsWith(first) || !name.endsWith(last)) return false;
  let at = first.length;
  for (let index = 1; index < parts.length - 1; index++) {
    const part = parts[index] as string;
    const found = name.indexOf(part, at);
    if (found < 0) return false;
    at = found + part.length;
  }
  return at <= name.length - last.length;
}
