// Settings can have thousands of rules and a repository 100,000 files, so trying each pattern on each is too slow.
// These indexes narrow many patterns down to the few that can match: one for names, one for paths, one for prefixes.
import { compareText, getOrCreate, groupBy, lowerBound } from '../util/collections.ts';
import { ANY_FOLDERS, type Glob, matchDepths, type Step } from './glob.ts';
import { literalText, type Wildcard } from './wildcard.ts';

/** A wildcard's value, with the longest literal text in the wildcard: `.config.` for `*.config.*`. */
type Filed<Value> = readonly [literal: string, value: Value];

/** Files each wildcard under its whole text, its first character or its last one, whichever is literal. */
export class WildcardIndex<Value> {
  readonly #byName = new Map<string, Filed<Value>[]>();
  readonly #byFirstChar = new Map<string, Filed<Value>[]>();
  /** Under the empty text are the wildcards with a star at both ends. */
  readonly #byLastChar = new Map<string, Filed<Value>[]>();

  add(wildcard: Wildcard, value: Value): void {
    const runs = [''];
    for (const token of wildcard) runs.push(typeof token === 'string' ? runs.pop() + token : '');
    const [start = '', end = ''] = [runs[0], runs.at(-1)];
    const map = runs.length === 1 ? this.#byName : start ? this.#byFirstChar : this.#byLastChar;
    const key = runs.length === 1 ? start : start.charAt(0) || end.slice(-1);
    getOrCreate(map, key, () => []).push([runs.reduce((a, b) => (b.length > a.length ? b : a)), value]);
  }

  /** Adds to `found` the value of every wildcard that matches the name, and of some that do not. */
  candidates(name: string, found: Value[] = []): Value[] {
    const lists = [
      this.#byName.get(name),
      this.#byFirstChar.get(name.charAt(0)),
      this.#byLastChar.get(name.slice(-1)),
      this.#byLastChar.get(''),
    ];
    for (const list of lists) if (list) for (const filed of list) if (name.includes(filed[0])) found.push(filed[1]);
    return found;
  }
}

/** A node in the trie of the globs' leading literal names. It refers to a glob by its position in the list. */
interface Branch {
  readonly children: Map<string, Branch>;
  /** The globs that end here. */
  readonly ending: number[];
  /** The globs that go on with a wildcard or `**`, each filed under one of its remaining steps. */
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

/** Returns a function from the names of a path to the globs that match it, in their given order. */
export function indexGlobs<Value>(
  globs: readonly (readonly [Glob, Value])[],
): (names: readonly string[]) => GlobMatch<Value>[] {
  const newBranch = (): Branch => ({ children: new Map(), ending: [] });
  const root = newBranch();
  for (const [position, [{ steps }]] of globs.entries()) {
    let [branch, depth] = [root, 0];
    for (const step of steps) {
      const name = step === ANY_FOLDERS ? undefined : literalText(step);
      if (name === undefined) break;
      branch = getOrCreate(branch.children, name, newBranch);
      depth++;
    }
    const step = mostSelective(steps.slice(depth));
    if (step) {
      branch.continuing ??= new WildcardIndex();
      branch.continuing.add(step, position);
    } else branch.ending.push(position);
  }
  return (names) => {
    const candidates = [...root.ending];
    const passed: WildcardIndex<number>[] = [];
    let branch: Branch | undefined = root;
    for (const name of names) {
      if (branch?.continuing) passed.push(branch.continuing);
      for (const index of passed) index.candidates(name, candidates);
      branch = branch?.children.get(name);
      if (branch) for (const position of branch.ending) candidates.push(position);
    }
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
