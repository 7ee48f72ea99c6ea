import { cachedFor } from '../util/collections.ts';
import { ANY_FOLDERS, foldGlob, type Glob, matchDepths, type Step } from './glob.ts';
import { indexByPrefix } from './prefix-index.ts';
import { foldCase, matchesWildcard, plainStart, STAR, type Token, type Wildcard } from './wildcard.ts';

/** A place in a pattern: the token that comes next, or without one, the pattern's end. */
export interface Spot {
  readonly id: number;
  readonly token?: Token;
  /** Whether a token that is not one plain character may take a slash. */
  readonly crossesFolders?: boolean;
  readonly next: Spot[];
  readonly shape: Shape;
  /** At an end: this one takes the text back out of the shape. */
  readonly spares?: boolean;
  /** At an end: it counts only where a slash follows. */
  readonly foldersOnly?: boolean;
}

/** A set of paths or of texts, as an automaton that `regions` can walk. */
export interface Shape {
  /** What every member starts with, which rules most pairs of shapes out at once. */
  readonly prefix: string;
  /** Made of plain characters and stars alone, with no exception. */
  readonly isPlain: boolean;
  /** A plain shape that has this has every member, since only a star takes what stands here for a wildcard. */
  readonly standIn: string;
  has(member: string): boolean;
  start(): readonly Spot[];
}

let spots = 0;

function spotsFor(tokens: Wildcard, then: Spot[], shape: Shape, crossesFolders: boolean): Spot[] {
  let first = then;
  for (const token of tokens.toReversed()) {
    const spot: Spot = { id: spots++, token, crossesFolders, next: [...first], shape };
    if (token === STAR) spot.next.push(spot);
    first = token === STAR ? spot.next : [spot];
  }
  return first;
}

const UNNAMED = '\0';

function isPlain(step: Step): boolean {
  return (
    step === ANY_FOLDERS || step.every((token) => token === STAR || (typeof token === 'string' && token !== UNNAMED))
  );
}

function standInFor(wildcard: Wildcard): string {
  return wildcard.map((token) => (typeof token === 'string' ? token : UNNAMED)).join('');
}

function plainStartOf(standIn: string): string {
  return standIn.split(UNNAMED, 1)[0] as string;
}

export function textShape(wildcard: Wildcard): Shape {
  let first: Spot[] | undefined;
  const shape: Shape = {
    prefix: plainStart(wildcard),
    isPlain: isPlain(wildcard),
    standIn: standInFor(wildcard),
    has: (text) => matchesWildcard(wildcard, text),
    start: () => (first ??= spotsFor(wildcard, [{ id: spots++, next: [], shape }], shape, true)),
  };
  return shape;
}

/** The paths, in any letter case, that a glob matches at some depth where none of `except` does. */
export function pathShape(glob: Glob, except: readonly Glob[] = []): Shape {
  const spotsOfGlob = ({ steps, foldersOnly }: Glob, spares: boolean): Spot[] => {
    let first: Spot[] = [{ id: spots++, next: [], shape, spares, foldersOnly }];
    for (const [index, step] of [...steps.entries()].reverse()) {
      if (step === ANY_FOLDERS) first = [...spotsFor([STAR, '/'], first, shape, true), ...first];
      else first = spotsFor(index === steps.length - 1 ? step : [...step, '/'], first, shape, false);
    }
    return first;
  };
  let first: Spot[] | undefined;
  let folded: Glob[] | undefined;
  // What holds a folder holds all that is in it, so the steps before a `**` can stand for the rest.
  const open = glob.steps.indexOf(ANY_FOLDERS);
  const leading = (open < 0 ? glob.steps : glob.steps.slice(0, open)) as readonly Wildcard[];
  const standIn = foldCase(leading.map(standInFor).join('/'));
  const shape: Shape = {
    prefix: leading.length === 0 ? '' : plainStartOf(`${standIn}/`),
    isPlain: except.length === 0 && glob.steps.length > 0 && glob.steps.every(isPlain),
    standIn,
    has(path) {
      folded ??= [glob, ...except].map(foldGlob);
      const names = foldCase(path).split('/');
      const [matched = [], ...spared] = folded.map((each) => matchDepths(each, names));
      return matched.some((depth) => !spared.some((depths) => depths.includes(depth)));
    },
    start: () => (first ??= [...spotsOfGlob(glob, false), ...except.flatMap((each) => spotsOfGlob(each, true))]),
  };
  return shape;
}

export function mayOverlap(a: Shape, b: Shape): boolean {
  return a.prefix.length < b.prefix.length ? b.prefix.startsWith(a.prefix) : a.prefix.startsWith(b.prefix);
}

const plainAmong = cachedFor((shapes: readonly Shape[]) =>
  indexByPrefix(
    shapes.filter((shape) => shape.isPlain),
    ({ prefix }) => prefix,
  ),
);

/** Whether one of the others is seen to hold all of the shape, with no search. False proves nothing. */
export function isPlainlyWithin({ prefix, standIn }: Shape, others: readonly Shape[]): boolean {
  return plainAmong(others)([prefix]).some((other) => other.has(standIn));
}
