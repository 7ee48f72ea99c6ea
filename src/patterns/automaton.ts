import { cachedFor } from '../util/collections.ts';
import { ANY_FOLDERS, foldGlob, type Glob, matchDepths, type Step } from './glob.ts';
import { indexByPrefix } from './indexes.ts';
import { foldCase, matchesWildcard, plainStart, STAR, type Token, type Wildcard } from './wildcard.ts';

/** A place in a pattern: the token that comes next, or without one, the pattern's end. */
export interface State {
  readonly id: number;
  readonly token?: Token;
  /** Whether a token that is not one plain character may take a slash. */
  readonly crossesFolders?: boolean;
  readonly next: State[];
  readonly automaton: Automaton;
  /** At an end: this one takes the text back out of the automaton. */
  readonly spares?: boolean;
  /** At an end: it counts only where a slash follows. */
  readonly foldersOnly?: boolean;
}

/** A set of paths or of texts, as an automaton that `regions` can walk. */
export interface Automaton {
  /** What every member starts with, which rules most pairs of automata out at once. */
  readonly prefix: string;
  /** Made of plain characters and stars alone, with no exception. */
  readonly isPlain: boolean;
  /** A plain automaton that has this has every member, since only a star takes what stands here for a wildcard. */
  readonly sample: string;
  has(member: string): boolean;
  start(): readonly State[];
}

let states = 0;

function statesFor(tokens: Wildcard, then: State[], automaton: Automaton, crossesFolders: boolean): State[] {
  let first = then;
  for (const token of tokens.toReversed()) {
    const state: State = { id: states++, token, crossesFolders, next: [...first], automaton };
    if (token === STAR) state.next.push(state);
    first = token === STAR ? state.next : [state];
  }
  return first;
}

const UNNAMED = '\0';

function isPlain(step: Step): boolean {
  return (
    step === ANY_FOLDERS || step.every((token) => token === STAR || (typeof token === 'string' && token !== UNNAMED))
  );
}

function sampleFor(wildcard: Wildcard): string {
  return wildcard.map((token) => (typeof token === 'string' ? token : UNNAMED)).join('');
}

function plainStartOf(sample: string): string {
  return sample.split(UNNAMED, 1)[0] as string;
}

export function textAutomaton(wildcard: Wildcard): Automaton {
  let first: State[] | undefined;
  const automaton: Automaton = {
    prefix: plainStart(wildcard),
    isPlain: isPlain(wildcard),
    sample: sampleFor(wildcard),
    has: (text) => matchesWildcard(wildcard, text),
    start: () => (first ??= statesFor(wildcard, [{ id: states++, next: [], automaton }], automaton, true)),
  };
  return automaton;
}

/** The paths, in any letter case, that a glob matches at some depth where none of `except` does. */
export function pathAutomaton(glob: Glob, except: readonly Glob[] = []): Automaton {
  const statesOfGlob = ({ steps, foldersOnly }: Glob, spares: boolean): State[] => {
    let first: State[] = [{ id: states++, next: [], automaton, spares, foldersOnly }];
    for (const [index, step] of [...steps.entries()].reverse()) {
      if (step === ANY_FOLDERS) first = [...statesFor([STAR, '/'], first, automaton, true), ...first];
      else first = statesFor(index === steps.length - 1 ? step : [...step, '/'], first, automaton, false);
    }
    return first;
  };
  let first: State[] | undefined;
  let folded: Glob[] | undefined;
  // What holds a folder holds all that is in it, so the steps before a `**` can stand for the rest.
  const open = glob.steps.indexOf(ANY_FOLDERS);
  const leading = (open < 0 ? glob.steps : glob.steps.slice(0, open)) as readonly Wildcard[];
  const sample = foldCase(leading.map(sampleFor).join('/'));
  const automaton: Automaton = {
    prefix: leading.length === 0 ? '' : plainStartOf(`${sample}/`),
    isPlain: except.length === 0 && glob.steps.length > 0 && glob.steps.every(isPlain),
    sample,
    has(path) {
      folded ??= [glob, ...except].map(foldGlob);
      const names = foldCase(path).split('/');
      const [matched = [], ...spared] = folded.map((each) => matchDepths(each, names));
      return matched.some((depth) => !spared.some((depths) => depths.includes(depth)));
    },
    start: () => (first ??= [...statesOfGlob(glob, false), ...except.flatMap((each) => statesOfGlob(each, true))]),
  };
  return automaton;
}

export function mayOverlap(a: Automaton, b: Automaton): boolean {
  return a.prefix.length < b.prefix.length ? b.prefix.startsWith(a.prefix) : a.prefix.startsWith(b.prefix);
}

const plainAmong = cachedFor((automata: readonly Automaton[]) =>
  indexByPrefix(
    automata.filter((automaton) => automaton.isPlain),
    ({ prefix }) => prefix,
  ),
);

/** Whether one of the others is seen to hold all of the automaton, with no search. False proves nothing. */
export function isPlainlyWithin({ prefix, sample }: Automaton, others: readonly Automaton[]): boolean {
  return plainAmong(others)([prefix]).some((other) => other.has(sample));
}
