// A pattern as a nondeterministic finite automaton, which is the form that `regions.ts` searches.
import { cachedFor } from '../util/collections.ts';
import { ANY_FOLDERS, foldGlob, type Glob, matchDepths, type Step } from './glob.ts';
import { indexByPrefix } from './indexes.ts';
import { foldCase, matchesWildcard, plainStart, STAR, type Token, type Wildcard } from './wildcard.ts';

/** A position in a pattern. It has the token that comes next, or no token if it is a final state. */
export interface State {
  readonly id: number;
  readonly token?: Token;
  /** Whether a wildcard here may match a slash. */
  readonly crossesFolders?: boolean;
  readonly next: State[];
  readonly automaton: Automaton;
  /** On a final state: it ends an exception, so reaching it means that the text does not match. */
  readonly isException?: boolean;
  /** On a final state: it counts only where a slash follows. */
  readonly foldersOnly?: boolean;
}

/** The set of paths or texts that a pattern matches. */
export interface Automaton {
  /** The literal start of every match. Comparing prefixes shows quickly that most pairs cannot overlap. */
  readonly prefix: string;
  /** It has only literal characters and stars, and no exceptions. */
  readonly isPlain: boolean;
  /** The pattern with `PLACEHOLDER` for each wildcard. A plain automaton that accepts it contains this one. */
  readonly sample: string;
  has(member: string): boolean;
  start(): readonly State[];
}

let nextId = 0;

/** Builds the states for some tokens, backwards from the states that follow them, and returns the first. */
function statesFor(tokens: Wildcard, then: State[], automaton: Automaton, crossesFolders: boolean): State[] {
  let first = then;
  for (const token of tokens.toReversed()) {
    const state: State = { id: nextId++, token, crossesFolders, next: [...first], automaton };
    if (token === STAR) state.next.push(state);
    first = token === STAR ? state.next : [state];
  }
  return first;
}

/** No real pattern has this character, so only a star can match it. */
const PLACEHOLDER = '\0';

function isPlain(step: Step): boolean {
  return (
    step === ANY_FOLDERS ||
    step.every((token) => token === STAR || (typeof token === 'string' && token !== PLACEHOLDER))
  );
}

function sampleFor(wildcard: Wildcard): string {
  return wildcard.map((token) => (typeof token === 'string' ? token : PLACEHOLDER)).join('');
}

export function textAutomaton(wildcard: Wildcard): Automaton {
  let first: State[] | undefined;
  const automaton: Automaton = {
    prefix: plainStart(wildcard),
    isPlain: isPlain(wildcard),
    sample: sampleFor(wildcard),
    has: (text) => matchesWildcard(wildcard, text),
    start: () => (first ??= statesFor(wildcard, [{ id: nextId++, next: [], automaton }], automaton, true)),
  };
  return automaton;
}

/** The paths, in any letter case, that a glob matches at some depth where none of `except` does. */
export function pathAutomaton(glob: Glob, except: readonly Glob[] = []): Automaton {
  const statesOfGlob = ({ steps, foldersOnly }: Glob, isException: boolean): State[] => {
    let first: State[] = [{ id: nextId++, next: [], automaton, isException, foldersOnly }];
    for (const [index, step] of [...steps.entries()].reverse()) {
      if (step === ANY_FOLDERS) first = [...statesFor([STAR, '/'], first, automaton, true), ...first];
      else first = statesFor(index === steps.length - 1 ? step : [...step, '/'], first, automaton, false);
    }
    return first;
  };
  let first: State[] | undefined;
  let folded: Glob[] | undefined;
  // A glob that matches a folder matches all that is in it, so the sample can stop at the first `**`.
  const open = glob.steps.indexOf(ANY_FOLDERS);
  const leading = (open < 0 ? glob.steps : glob.steps.slice(0, open)) as readonly Wildcard[];
  const sample = foldCase(leading.map(sampleFor).join('/'));
  const automaton: Automaton = {
    prefix: leading.length === 0 ? '' : (`${sample}/`.split(PLACEHOLDER, 1)[0] as string),
    isPlain: except.length === 0 && glob.steps.length > 0 && glob.steps.every(isPlain),
    sample,
    has(path) {
      folded ??= [glob, ...except].map(foldGlob);
      const names = foldCase(path).split('/');
      const [matched = [], ...excepted] = folded.map((each) => matchDepths(each, names));
      return matched.some((depth) => !excepted.some((depths) => depths.includes(depth)));
    },
    start: () => (first ??= [...statesOfGlob(glob, false), ...except.flatMap((each) => statesOfGlob(each, true))]),
  };
  return automaton;
}

export function mayOverlap(a: Automaton, b: Automaton): boolean {
  return a.prefix.length < b.prefix.length ? b.prefix.startsWith(a.prefix) : a.prefix.startsWith(b.prefix);
}

const indexOfPlain = cachedFor((automata: readonly Automaton[]) =>
  indexByPrefix(
    automata.filter((automaton) => automaton.isPlain),
    ({ prefix }) => prefix,
  ),
);

/** A quick test that one of `others` contains all of an automaton. False proves nothing. */
export function isPlainlyWithin({ prefix, sample }: Automaton, others: readonly Automaton[]): boolean {
  return indexOfPlain(others)([prefix]).some((other) => other.has(sample));
}
