import { compareText, getOrCreate, groupBy, lowerBound } from '../util/collections.ts';
import { ANY_FOLDERS, type Glob, matchDepths, type Step } from './glob.ts';
import { literalText, type Wildcard } from './wildcard.ts';

interface Item<Value> {
  readonly glob: Glob;
  readonly value: Value;
  readonly order: number;
}

interface Branch<Value> {
  readonly below: Map<string, Branch<Value>>;
  /** The globs that have no step left. */
  readonly items: Item<Value>[];
  /** The others, under one of their remaining steps. */
  open: NameIndex<Item<Value>> | undefined;
}

export interface GlobMatch<Value> {
  readonly value: Value;
  readonly depths: readonly number[];
}

/** The step that the fewest names are likely to match. */
function mostTelling(steps: readonly Step[]): Wildcard | undefined {
  const plainChars = (step: Wildcard): number => step.filter((token) => typeof token === 'string').length;
  return steps.filter((step) => step !== ANY_FOLDERS).sort((a, b) => plainChars(b) - plainChars(a))[0];
}

interface Passed<Value> {
  readonly folders: readonly string[];
  readonly candidates: readonly Item<Value>[];
  /** The indexes that a name in the last folder still has to meet. */
  readonly open: readonly NameIndex<Item<Value>>[];
  readonly branch: Branch<Value> | undefined;
}

function passFolders<Value>(root: Branch<Value>, folders: readonly string[]): Passed<Value> {
  const candidates = [...root.items];
  const open = root.open ? [root.open] : [];
  let branch: Branch<Value> | undefined = root;
  for (const name of folders) {
    for (const each of open) each.collect(name, candidates);
    branch = branch?.below.get(name);
    for (const item of branch?.items ?? []) candidates.push(item);
    if (branch?.open) open.push(branch.open);
  }
  return { folders, candidates, open, branch };
}

function isIn(folders: readonly string[], names: readonly string[]): boolean {
  return folders.length === names.length - 1 && folders.every((folder, depth) => folder === names[depth]);
}

/** Files globs under their leading plain names and one later step, so that a path meets only those that can match it. */
export function indexGlobs<Value>(
  globs: Iterable<readonly [Glob, Value]>,
): (names: readonly string[]) => GlobMatch<Value>[] {
  const newBranch = (): Branch<Value> => ({ below: new Map(), items: [], open: undefined });
  const root = newBranch();
  let order = 0;
  for (const [glob, value] of globs) {
    let branch = root;
    let depth = 0;
    for (const step of glob.steps) {
      const name = step === ANY_FOLDERS ? undefined : literalText(step);
      if (name === undefined) break;
      branch = getOrCreate(branch.below, name, newBranch);
      depth++;
    }
    const item = { glob, value, order: order++ };
    const step = mostTelling(glob.steps.slice(depth));
    if (step) {
      branch.open ??= new NameIndex();
      branch.open.add(step, item);
    } else branch.items.push(item);
  }
  // What the folders of the last path brought, since its neighbour mostly comes next.
  let above = passFolders(root, []);
  return (names) => {
    const name = names[names.length - 1];
    if (name !== undefined && !isIn(above.folders, names)) above = passFolders(root, names.slice(0, -1));
    const candidates = name === undefined ? [...root.items] : above.candidates.slice();
    if (name !== undefined) {
      for (const open of above.open) open.collect(name, candidates);
      for (const item of above.branch?.below.get(name)?.items ?? []) candidates.push(item);
    }
    if (candidates.length > 1) candidates.sort((a, b) => a.order - b.order);
    const matches: GlobMatch<Value>[] = [];
    let last: Item<Value> | undefined;
    for (const item of candidates) {
      if (item === last) continue;
      last = item;
      const depths = matchDepths(item.glob, names);
      if (depths.length > 0) matches.push({ value: item.value, depths });
    }
    return matches;
  };
}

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

/** Finds the items whose prefix starts any of some texts, in their given order, without a pass over all of them. */
export function indexByPrefix<Item>(
  items: readonly Item[],
  prefixOf: (item: Item) => string,
): (texts: readonly string[]) => Item[] {
  const byPrefix = groupBy(items.keys(), (index) => prefixOf(items[index] as Item));
  const lengths = [...new Set([...byPrefix.keys()].map(({ length }) => length))].sort((a, b) => a - b);
  return (texts) => {
    const found: number[] = [];
    for (const text of texts) {
      for (const length of lengths) {
        if (length > text.length) break;
        const indexes = byPrefix.get(text.slice(0, length));
        if (indexes) for (const index of indexes) found.push(index);
      }
    }
    const ordered = found.length > 1 ? [...new Set(found)].sort((a, b) => a - b) : found;
    return ordered.map((index) => items[index] as Item);
  };
}

/** Finds the items whose prefix starts a text, or starts with it. One may be found twice. */
export function indexByOverlap<Item>(
  items: readonly Item[],
  prefixOf: (item: Item) => string,
): (text: string) => Item[] {
  const shorter = indexByPrefix(items, prefixOf);
  const sorted = items.toSorted((a, b) => compareText(prefixOf(a), prefixOf(b)));
  const prefixes = sorted.map(prefixOf);
  return (text) => {
    const found = shorter([text]);
    for (let at = lowerBound(prefixes, text); prefixes[at]?.startsWith(text); at++) found.push(sorted[at] as Item);
    return found;
  };
}
