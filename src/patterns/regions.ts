// To compare two sets of rules, `compare` must cover files and commands that do not exist yet. Patterns cut all
// possible texts into a finite number of regions, in which every text is matched by the same patterns: `git *` and `*
// push` make four. This finds one example of each region, by walking all the automata together.
import { getOrCreate } from '../util/collections.ts';
import { type Automaton, isPlainlyWithin, mayOverlap, type State } from './automaton.ts';
import { foldCase, STAR } from './wildcard.ts';

export interface RegionSearch {
  /** Paths have no leading slash. Texts do not start or end with a space. */
  readonly of: 'paths' | 'texts';
  /** Every example is in all of these… */
  readonly within: readonly Automaton[];
  /** …and in none of these. */
  readonly avoid: readonly Automaton[];
  /** There is one example for each combination of these sets that has any. */
  readonly split: readonly (readonly Automaton[])[];
}

/** Ends a search that grew too large, so that some regions may have no example. */
export const GAVE_UP = Symbol('gave up');
const MOST_STEPS = 3_000_000;
const FILLER_CHARS = 'xyzqjkwvgfbhmnpdcltsruoiea0123456789_-';

export function* regions(search: RegionSearch): Generator<string | typeof GAVE_UP> {
  if (search.within.some((automaton) => isPlainlyWithin(automaton, search.avoid))) return;
  const canOverlap = (automaton: Automaton): boolean => search.within.every((each) => mayOverlap(each, automaton));
  const candidates = search.avoid.filter(canOverlap);
  // A set that contains all of the searched texts, or none, cannot split them.
  const split = search.split
    .map((set) => set.filter(canOverlap))
    .filter((set) => set.length > 0 && !search.within.some((automaton) => isPlainlyWithin(automaton, set)));
  // Most automata in `avoid` never matter, so each is added to the search only once it matches an example.
  const avoid: Automaton[] = [];
  const budget = { steps: MOST_STEPS };
  for (let isSettled = false; !isSettled; ) {
    isSettled = true;
    for (const example of walk({ ...search, avoid, split }, budget)) {
      const hit = candidates.find((automaton) => automaton.has(example));
      if (hit) {
        avoid.push(hit);
        isSettled = false;
        break;
      }
      yield example;
    }
  }
  if (budget.steps <= 0) yield GAVE_UP;
}

interface SearchNode {
  readonly text: string;
  readonly states: readonly State[];
  /** The indexes of the sets that match this text however it goes on, as `git *` does after `git `. */
  readonly matched: readonly number[];
}

/** A breadth-first search over texts, which adds one character at a time. So the shortest examples come first. */
function* walk({ of, within, avoid, split }: RegionSearch, budget: { steps: number }): Generator<string> {
  const sets = [...within.map((automaton) => [automaton]), avoid, ...split];
  const avoided = within.length;
  const setsOf = new Map<Automaton, number[]>();
  for (const [index, set] of sets.entries())
    for (const automaton of set) getOrCreate(setsOf, automaton, () => []).push(index);
  const fold = of === 'paths' ? foldCase : (char: string): string => char;
  const withSetsOf = (matched: readonly number[], states: readonly State[]): number[] =>
    [...new Set([...matched, ...states.flatMap(({ automaton }) => setsOf.get(automaton) ?? [])])].sort();

  function advance({ text, states, matched }: SearchNode, char: string): SearchNode | undefined {
    const key = fold(char);
    const reached = new Set<State>();
    for (const state of states) if (accepts(state, key, fold)) for (const next of state.next) reached.add(next);
    const moved = [...reached];
    const closed = of === 'texts' ? moved.filter(isTrailingStar) : char === '/' ? finalStates(states, true) : [];
    const nowMatched = closed.length > 0 ? withSetsOf(matched, closed) : matched;
    const live =
      nowMatched.length === 0
        ? moved
        : moved.filter(({ automaton }) => setsOf.get(automaton)?.some((set) => !nowMatched.includes(set)));
    const canStillMatch = (automaton: Automaton, set: number): boolean =>
      nowMatched.includes(set) || live.some((state) => state.automaton === automaton);
    return !nowMatched.includes(avoided) && within.every(canStillMatch)
      ? { text: text + char, states: live, matched: nowMatched }
      : undefined;
  }

  /** Follows the plain characters with which every example starts, where there is no choice to make. */
  function skipPrefix(start: SearchNode): SearchNode[] {
    const [lead] = within;
    let current: SearchNode | undefined = start;
    while (current && lead && current.text.length < lead.prefix.length - 1) {
      const own: State[] = current.states.filter(({ automaton }) => automaton === lead);
      const char = own.length === 1 ? own[0]?.token : undefined;
      if (typeof char !== 'string' || !mayFollow(of, current.text, char)) break;
      current = advance(current, char);
    }
    return current ? [current] : [];
  }

  const queue = skipPrefix({
    text: '',
    states: [...setsOf.keys()].flatMap((automaton) => automaton.start()),
    matched: [],
  });
  const seen = new Set<string>();
  let regionsLeft = 2 ** split.length;
  for (const current of queue) {
    if (endingOf(of, current.text) === 'whole') {
      const member = withSetsOf(current.matched, finalStates(current.states, false));
      const isWanted = within.every((_, set) => member.includes(set)) && !member.includes(avoided);
      if (isWanted && seen.size < seen.add(`region ${member}`).size) {
        yield current.text;
        if (--regionsLeft === 0) return;
      }
    }
    for (const char of alphabet(current.states, fold, of === 'paths' ? '/' : ' ')) {
      if (!mayFollow(of, current.text, char)) continue;
      budget.steps -= current.states.length + 1;
      if (budget.steps <= 0) return;
      const next = advance(current, char);
      const key = next && `${endingOf(of, next.text)} ${next.matched} ${next.states.map(({ id }) => id).sort()}`;
      if (key && seen.size < seen.add(key).size) queue.push(next);
    }
  }
}

/** `whole` where an example could end here. Otherwise the ending that forbids it: a blank, or a name of `.` or `..`. */
function endingOf(of: RegionSearch['of'], text: string): string {
  if (of === 'texts') return text === '' || text.endsWith(' ') ? 'blank' : 'whole';
  const name = text.slice(text.lastIndexOf('/') + 1);
  return name === '' || name === '.' || name === '..' ? name : 'whole';
}

function mayFollow(of: RegionSearch['of'], text: string, char: string): boolean {
  return of === 'paths' ? char !== '/' || endingOf(of, text) === 'whole' : char !== ' ' || text !== '';
}

function accepts({ token, crossesFolders }: State, char: string, fold: (text: string) => string): boolean {
  if (token === undefined) return false;
  if (typeof token === 'string') return token === char || fold(token) === char;
  return (crossesFolders || char !== '/') && (token.kind !== 'set' || fold(token.chars).includes(char));
}

function isTrailingStar({ token, next }: State): boolean {
  return token === STAR && next.some((state) => state.token === undefined);
}

function finalStates(states: readonly State[], isFolder: boolean): State[] {
  const ends = states.filter(({ token, foldersOnly }) => token === undefined && (isFolder || !foldersOnly));
  return ends.filter((end) => !ends.some(({ automaton, isException }) => isException && automaton === end.automaton));
}

/** The characters to try next: one that represents all that no state mentions, then each that is mentioned. */
function alphabet(states: readonly State[], fold: (text: string) => string, separator: string): string[] {
  const named = new Map([[separator, separator]]);
  for (const { token } of states) {
    const chars = typeof token === 'string' ? token : token?.kind === 'set' ? token.chars : '';
    for (const char of chars.split('')) getOrCreate(named, fold(char), () => char);
  }
  let filler = [...FILLER_CHARS].find((char) => !named.has(char));
  for (let code = 0x4e00; filler === undefined || named.has(filler); code++) filler = String.fromCharCode(code);
  return [filler, ...named.values()];
}
