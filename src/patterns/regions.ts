// Patterns cut all possible paths, or texts, into a finite number of regions in which every member is matched by
// the same sets of patterns. One example from each region then stands for all of it, which is what lets `compare`
// speak of files and commands that do not exist yet.
import { getOrCreate } from '../util/collections.ts';
import { isPlainlyWithin, mayOverlap, type Shape, type Spot } from './shape.ts';
import { foldCase, STAR } from './wildcard.ts';

export interface RegionSearch {
  /** Paths have no leading slash. Texts do not start or end with a space. */
  readonly of: 'paths' | 'texts';
  /** Every example is in all of these… */
  readonly within: readonly Shape[];
  /** …and in none of these. */
  readonly avoid: readonly Shape[];
  /** There is one example for each combination of these sets that has any. */
  readonly split: readonly (readonly Shape[])[];
}

/** Ends a search that grew too large, so that some regions may have no example. */
export const GAVE_UP = Symbol('gave up');
const MOST_STEPS = 3_000_000;
const FILLERS = 'xyzqjkwvgfbhmnpdcltsruoiea0123456789_-';

export function* regions(search: RegionSearch): Generator<string | typeof GAVE_UP> {
  if (search.within.some((shape) => isPlainlyWithin(shape, search.avoid))) return;
  const isNear = (shape: Shape): boolean => search.within.every((each) => mayOverlap(each, shape));
  const candidates = search.avoid.filter(isNear);
  // A set that holds all or nothing of what is searched tells no regions apart.
  const split = search.split
    .map((set) => set.filter(isNear))
    .filter((set) => set.length > 0 && !search.within.some((shape) => isPlainlyWithin(shape, set)));
  // Most shapes to avoid are never in the way, so each joins the automaton only once an example falls into it.
  const avoid: Shape[] = [];
  const budget = { steps: MOST_STEPS };
  for (let isSettled = false; !isSettled; ) {
    isSettled = true;
    for (const example of walk({ ...search, avoid, split }, budget)) {
      const obstacle = candidates.find((shape) => shape.has(example));
      if (obstacle) {
        avoid.push(obstacle);
        isSettled = false;
        break;
      }
      yield example;
    }
  }
  if (budget.steps <= 0) yield GAVE_UP;
}

interface State {
  readonly text: string;
  readonly spots: readonly Spot[];
  /** The sets that hold this text however it goes on. */
  readonly taken: readonly number[];
}

function* walk({ of, within, avoid, split }: RegionSearch, budget: { steps: number }): Generator<string> {
  const sets = [...within.map((shape) => [shape]), avoid, ...split];
  const avoided = within.length;
  const setsOf = new Map<Shape, number[]>();
  for (const [index, set] of sets.entries()) for (const shape of set) getOrCreate(setsOf, shape, () => []).push(index);
  const fold = of === 'paths' ? foldCase : (char: string): string => char;
  const withSetsOf = (taken: readonly number[], spots: readonly Spot[]): number[] =>
    [...new Set([...taken, ...spots.flatMap(({ shape }) => setsOf.get(shape) ?? [])])].sort();

  function advance({ text, spots, taken }: State, char: string): State | undefined {
    const key = fold(char);
    const reached = new Set<Spot>();
    for (const spot of spots) if (takes(spot, key, fold)) for (const next of spot.next) reached.add(next);
    const moved = [...reached];
    const closed = of === 'texts' ? moved.filter(isLastStar) : char === '/' ? endsReached(spots, true) : [];
    const nowTaken = closed.length > 0 ? withSetsOf(taken, closed) : taken;
    const live =
      nowTaken.length === 0
        ? moved
        : moved.filter(({ shape }) => setsOf.get(shape)?.some((set) => !nowTaken.includes(set)));
    const isOpen = (shape: Shape, set: number): boolean =>
      nowTaken.includes(set) || live.some((spot) => spot.shape === shape);
    return !nowTaken.includes(avoided) && within.every(isOpen)
      ? { text: text + char, spots: live, taken: nowTaken }
      : undefined;
  }

  /** Follows the plain characters with which every example starts, where there is no choice to make. */
  function pastPrefix(start: State): State[] {
    const [lead] = within;
    let state: State | undefined = start;
    while (state && lead && state.text.length < lead.prefix.length - 1) {
      const own: Spot[] = state.spots.filter(({ shape }) => shape === lead);
      const char = own.length === 1 ? own[0]?.token : undefined;
      if (typeof char !== 'string' || !mayFollow(of, state.text, char)) break;
      state = advance(state, char);
    }
    return state ? [state] : [];
  }

  const queue = pastPrefix({ text: '', spots: [...setsOf.keys()].flatMap((shape) => shape.start()), taken: [] });
  const seen = new Set<string>();
  let regionsLeft = 2 ** split.length;
  for (const state of queue) {
    if (endingOf(of, state.text) === 'whole') {
      const member = withSetsOf(state.taken, endsReached(state.spots, false));
      const isWanted = within.every((_, set) => member.includes(set)) && !member.includes(avoided);
      if (isWanted && seen.size < seen.add(`region ${member}`).size) {
        yield state.text;
        if (--regionsLeft === 0) return;
      }
    }
    for (const char of alphabet(state.spots, fold, of === 'paths' ? '/' : ' ')) {
      if (!mayFollow(of, state.text, char)) continue;
      budget.steps -= state.spots.length + 1;
      if (budget.steps <= 0) return;
      const next = advance(state, char);
      const key = next && `${endingOf(of, next.text)} ${next.taken} ${next.spots.map(({ id }) => id).sort()}`;
      if (key && seen.size < seen.add(key).size) queue.push(next);
    }
  }
}

/** `whole` where the text could end here; otherwise what stands in the way. */
function endingOf(of: RegionSearch['of'], text: string): string {
  if (of === 'texts') return text === '' || text.endsWith(' ') ? 'blank' : 'whole';
  const name = text.slice(text.lastIndexOf('/') + 1);
  return name === '' || name === '.' || name === '..' ? name : 'whole';
}

function mayFollow(of: RegionSearch['of'], text: string, char: string): boolean {
  return of === 'paths' ? char !== '/' || endingOf(of, text) === 'whole' : char !== ' ' || text !== '';
}

function takes({ token, crossesFolders }: Spot, char: string, fold: (text: string) => string): boolean {
  if (token === undefined) return false;
  if (typeof token === 'string') return token === char || fold(token) === char;
  return (crossesFolders || char !== '/') && (token.kind !== 'set' || fold(token.chars).includes(char));
}

function isLastStar({ token, next }: Spot): boolean {
  return token === STAR && next.some((spot) => spot.token === undefined);
}

function endsReached(spots: readonly Spot[], isFolder: boolean): Spot[] {
  const ends = spots.filter(({ token, foldersOnly }) => token === undefined && (isFolder || !foldersOnly));
  return ends.filter((end) => !ends.some(({ shape, spares }) => spares && shape === end.shape));
}

/** The characters that the spots tell apart, after one that stands for all the others. */
function alphabet(spots: readonly Spot[], fold: (text: string) => string, separator: string): string[] {
  const named = new Map([[separator, separator]]);
  for (const { token } of spots) {
    const chars = typeof token === 'string' ? token : token?.kind === 'set' ? token.chars : '';
    for (const char of chars.split('')) getOrCreate(named, fold(char), () => char);
  }
  let filler = [...FILLERS].find((char) => !named.has(char));
  for (let code = 0x4e00; filler === undefined || named.has(filler); code++) filler = String.fromCharCode(code);
  return [filler, ...named.values()];
}
