// Settings can have thousands of rules and a repository 100,000 files, so trying each pattern on each is too slow.
// These indexes narrow many patterns down to the few that can match: one for names, one for paths, one for prefixes.
import { compareText, getOrCreate, groupBy, lowerBound } from '../util/collections.ts';
import { perFolder } from '../util/paths.ts';
import { ANY_FOLDERS, foldGlob, type Glob, matchDepths, type Step } from './glob.ts';
import { foldCase, literalText, type Wildcard } from './wildcard.ts';

/** A wildcard's value, with its first, last and longest runs of literal text. */
type IndexedWildcard<Value> = Readonly<{ start: string; end: string; longest: string; value: Value }>;

function collect<Value>(list: readonly IndexedWildcard<Value>[] | undefined, name: string, found: Value[]): void {
  if (!list) return;
  for (const { start, end, longest, value } of list)
    if (name.includes(longest) && name.startsWith(start) && name.endsWith(end)) found.push(value);
}

/** Indexes each wildcard by its whole text, its first character or its last one, whichever is literal. */
class WildcardIndex<Value> {
  readonly #byName = new Map<string, IndexedWildcard<Value>[]>();
  readonly #byFirstChar = new Map<number, IndexedWildcard<Value>[]>();
  readonly #byLastChar = new Map<number, IndexedWildcard<Value>[]>();
  readonly #others: IndexedWildcard<Value>[] = [];

  add(wildcard: Wildcard, value: Value): void {
    const runs = [''];
    for (const token of wildcard) runs.push(typeof token === 'string' ? runs.pop() + token : '');
    const [start = '', end = ''] = [runs[0], runs.at(-1)];
    const indexed = { start, end, longest: runs.reduce((a, b) => (b.length > a.length ? b : a)), value };
    if (runs.length === 1) getOrCreate(this.#byName, start, () => []).push(indexed);
    else if (start) getOrCreate(this.#byFirstChar, start.charCodeAt(0), () => []).push(indexed);
    else if (end) getOrCreate(this.#byLastChar, end.charCodeAt(end.length - 1), () => []).push(indexed);
    else this.#others.push(indexed);
  }

  /** Adds to `found` the value of every wildcard that matches the name, and of some that do not. */
  candidates(name: string, found: Value[] = []): Value[] {
    collect(this.#byName.get(name), name, found);
    collect(this.#byFirstChar.get(name.charCodeAt(0)), name, found);
    collect(this.#byLastChar.get(name.charCodeAt(name.length - 1)), name, found);
    collect(this.#others, name, found);
    return found;
  }
}

/** A node in the trie of the globs' leading literal names. It refers to a glob by its position in the list. */
interface TrieNode {
  readonly children: Map<string, TrieNode>;
  /** The globs that end here. */
  readonly ending: number[];
  /** The globs that go on with a wildcard or `**`, each indexed by one of its remaining steps. */
  continuing?: WildcardIndex<number>;
}

export interface GlobMatch<Value> {
  readonly value: Value;
  /** See `matchDepths`. */
  readonly depths: readonly number[];
}

/** The step with the most literal characters, which the fewest names are likely to match. */
function mostSelective(steps: readonly Step[]): Wildcard | undefined {
  const literals = (step: Wildcard): number => step.filter((token) => typeof token === 'string').length;
  return steps.filter((step) => step !== ANY_FOLDERS).sort((a, b) => literals(b) - literals(a))[0];
}

/** How far some names lead into the trie, the indexes passed on the way, and the globs that may match so far. */
interface Descent {
  readonly branch: TrieNode | undefined;
  readonly indexes: readonly WildcardIndex<number>[];
  readonly candidates: number[];
}

function descend(from: Descent, name: string): Descent {
  if (!from.branch && from.indexes.length === 0) return from;
  const indexes = from.branch?.continuing ? [...from.indexes, from.branch.continuing] : from.indexes;
  const branch = from.branch?.children.get(name);
  const candidates = branch ? from.candidates.concat(branch.ending) : from.candidates.slice();
  for (const index of indexes) index.candidates(name, candidates);
  return { branch, indexes, candidates };
}

const NO_MATCHES: readonly never[] = [];

/** Finds the globs that match a path, in their given order. */
export type GlobIndex<Value> = (path: string) => readonly GlobMatch<Value>[];

export function indexGlobsInAnyCase<Value>(globs: readonly (readonly [Glob, Value])[]): GlobIndex<Value> {
  return indexGlobs(
    globs.map(([glob, value]) => [foldGlob(glob), value]),
    foldCase,
  );
}

/** `fold` is applied to the paths, and has been to the globs. */
export function indexGlobs<Value>(
  globs: readonly (readonly [Glob, Value])[],
  fold: (text: string) => string = (text) => text,
): GlobIndex<Value> {
  const newNode = (): TrieNode => ({ children: new Map(), ending: [] });
  const root = newNode();
  for (const [position, [{ steps }]] of globs.entries()) {
    let [branch, depth] = [root, 0];
    for (const step of steps) {
      const name = step === ANY_FOLDERS ? undefined : literalText(step);
      if (name === undefined) break;
      branch = getOrCreate(branch.children, name, newNode);
      depth++;
    }
    const step = mostSelective(steps.slice(depth));
    if (step) {
      branch.continuing ??= new WildcardIndex();
      branch.continuing.add(step, position);
    } else branch.ending.push(position);
  }
  const start: Descent = { branch: root, indexes: [], candidates: root.ending };
  const folderOf = perFolder((folder, nameStart) => {
    const folders = nameStart === 0 ? [] : fold(folder).split('/');
    return { folders, nameStart, descent: folders.reduce(descend, start) };
  });
  return (path) => {
    const { folders, nameStart, descent } = folderOf(path);
    if (!descent.branch && descent.indexes.length === 0 && descent.candidates.length === 0) return NO_MATCHES;
    const name = fold(path.slice(nameStart));
    const { candidates } = descend(descent, name);
    if (candidates.length === 0) return NO_MATCHES;
    const names = [...folders, name];
    const matches: GlobMatch<Value>[] = [];
    for (const position of ascending(candidates)) {
      const [glob, value] = globs[position] as readonly [Glob, Value];
      const depths = matchDepths(glob, names);
      if (depths.length > 0) matches.push({ value, depths });
    }
    return matches;
  };
}

function ascending(positions: number[]): number[] {
  return positions.length > 1 ? [...new Set(positions)].sort((a, b) => a - b) : positions;
}

/** Returns a function that finds the items whose prefix starts any of some texts, in their given order. */
export function indexByPrefix<Item>(
  items: readonly Item[],
  prefixOf: (item: Item) => string,
): (texts: readonly string[]) => Item[] {
  const byPrefix = groupBy(items.keys(), (position) => prefixOf(items[position] as Item));
  const lengths = ascending([...byPrefix.keys()].map(({ length }) => length));
  return (texts) => {
    const found: number[] = [];
    for (const text of texts) {
      for (const length of lengths) {
        if (length > text.length) break;
        for (const position of byPrefix.get(text.slice(0, length)) ?? []) found.push(position);
      }
    }
    return ascending(found).map((position) => items[position] as Item);
  };
}

/** Like `indexByPrefix`, but also finds the items whose prefix starts with the text. One may be found twice. */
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
