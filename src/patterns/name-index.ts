import { getOrCreate } from '../util/collections.ts';
import { literalText, type Wildcard } from './wildcard.ts';

interface Entry<Value> {
  /** The plain text that the wildcard starts with, ends with, and the longest that it holds. */
  readonly start: string;
  readonly end: string;
  readonly longest: string;
  readonly value: Value;
}

function plainRuns(wildcard: Wildcard): string[] {
  const runs = [''];
  for (const token of wildcard) runs.push(typeof token === 'string' ? runs.pop() + token : '');
  return runs;
}

/** Narrows many wildcards down to those that may match a name, by the plain text in them. It never misses one. */
export class NameIndex<Value> {
  readonly #byName = new Map<string, Value[]>();
  readonly #byLastChar = new Map<number, Entry<Value>[]>();
  readonly #byFirstChar = new Map<number, Entry<Value>[]>();
  readonly #others: Entry<Value>[] = [];

  add(wildcard: Wildcard, value: Value): void {
    const name = literalText(wildcard);
    if (name !== undefined) return void getOrCreate(this.#byName, name, () => []).push(value);
    const runs = plainRuns(wildcard);
    const [start = '', end = ''] = [runs[0], runs.at(-1)];
    const entry = { start, end, longest: runs.reduce((a, b) => (b.length > a.length ? b : a)), value };
    if (start) getOrCreate(this.#byFirstChar, start.charCodeAt(0), () => []).push(entry);
    else if (end) getOrCreate(this.#byLastChar, end.charCodeAt(end.length - 1), () => []).push(entry);
    else this.#others.push(entry);
  }

  /** Adds to `found`. */
  collect(name: string, found: Value[]): void {
    const named = this.#byName.get(name);
    if (named) for (const value of named) found.push(value);
    collectFitting(this.#byFirstChar.get(name.charCodeAt(0)), name, found);
    collectFitting(this.#byLastChar.get(name.charCodeAt(name.length - 1)), name, found);
    collectFitting(this.#others, name, found);
  }
}

function collectFitting<Value>(entries: readonly Entry<Value>[] | undefined, name: string, found: Value[]): void {
  if (!entries) return;
  for (const { start, end, longest, value } of entries)
    if (name.includes(longest) && name.startsWith(start) && name.endsWith(end)) found.push(value);
}
