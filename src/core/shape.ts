import { cachedFor } from './collections.ts';
import { ANY_FOLDERS, foldGlob, type Glob, matchDepths } from './glob.ts';
import { indexByPrefix } from './prefix-index.ts';
import { foldCase, literalText, matchesWildcard, plainStart, STAR, type Token, type Wildcard } from './wildcard.ts';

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
  /** Whether all that has the prefix is a member. */
  readonly isWhole: boolean;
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

function plainFolders({ steps }: Glob): string {
  let prefix = '';
  for (const step of steps) {
    if (step === ANY_FOLDERS) break;
    const start = plainStart(step);
    prefix += start;
    if (start.length < step.length) break;
    prefix += '/';
  }
  return foldCase(prefix);
}

export function textShape(wildcard: Wildcard): Shape {
  let first: Spot[] | undefined;
  const prefix = plainStart(wildcard);
  const shape: Shape = {
    prefix,
    isWhole: wildcard.length === prefix.length + 1 && wildcard.at(-1) === STAR,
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
  const shape: Shape = {
    prefix: plainFolders(glob),
    isWhole:
      except.length === 0 &&
      !glob.foldersOnly &&
      glob.steps.length > 0 &&
      glob.steps.every((step) => step !== ANY_FOLDERS && literalText(step) !== undefined),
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

const wholesAmong = cachedFor((shapes: readonly Shape[]) =>
  indexByPrefix(
    shapes.filter(({ isWhole }) => isWhole),
    ({ prefix }) => prefix,
  ),
);

/** Whether one of the others is seen to hold all of the shape, by prefixes alone. False proves nothing. */
export function isPlainlyWithin(shape: Shape, others: readonly Shape[]): boolean {
  return wholesAmong(others)([shape.prefix]).length > 0;
}
