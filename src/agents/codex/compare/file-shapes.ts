// `regions` ignores letter case, and takes a folder with all inside. Codex's globs mind case and match only files.
// So each letter that would be folded is swapped for a private one, and a mark closes the name of a file.

import { type Automaton, pathAutomaton } from '../../../patterns/automaton.ts';
import { ANY_FOLDERS, literalSteps, type Step } from '../../../patterns/glob.ts';
import { GAVE_UP, type RegionSearch, regions } from '../../../patterns/regions.ts';
import { foldCase, ONE, STAR, type Token } from '../../../patterns/wildcard.ts';
import { getOrCreate } from '../../../util/collections.ts';
import type { HidingGlob } from '../paths/glob.ts';

const END = '\ue000';
const swaps = new Map<string, string>();

function swap(char: string): string {
  if (foldCase(char) === char) return char;
  return getOrCreate(swaps, char, () => String.fromCharCode(END.charCodeAt(0) + 1 + swaps.size));
}

function swapToken(token: Token): Token {
  if (typeof token === 'string') return swap(token);
  return token.kind === 'set' ? { kind: 'set', chars: token.chars.split('').map(swap).join('') } : token;
}

function swapSteps(steps: readonly Step[]): Step[] {
  return steps.map((step) => (step === ANY_FOLDERS ? step : step.map(swapToken)));
}

function asFile(steps: readonly Step[]): Step[] {
  return swapSteps(steps).map((step, index) => (index === steps.length - 1 ? [...step, END] : step));
}

export function globShape({ glob, reach }: HidingGlob): Automaton {
  const isBounded = Number.isFinite(reach) && (glob.steps.includes(ANY_FOLDERS) || glob.steps.length > reach);
  // No real path has this many names, and the search must stay small.
  const tooDeep = isBounded && reach < 256 ? [[...Array<Step>(reach).fill([STAR]), ANY_FOLDERS, [STAR]] as const] : [];
  return pathAutomaton(
    { steps: asFile(glob.steps) },
    tooDeep.map((steps) => ({ steps: asFile(steps) })),
  );
}

export function insideShape(folder: string): Automaton {
  return pathAutomaton({ steps: [...swapSteps(literalSteps(folder)), ANY_FOLDERS, [ONE, STAR, END]] });
}

/** The path as a file, and as a folder. */
export function pathShapes(path: string): Automaton[] {
  return [insideShape(path), ...(path === '' ? [] : [pathAutomaton({ steps: asFile(literalSteps(path)) })])];
}

const MALFORMED = [[[END]], [['.', END]], [['.', '.', END]], [[STAR, END, ONE, STAR]], [[STAR, END], [STAR]]].map(
  (steps) => pathAutomaton({ steps: [ANY_FOLDERS, ...steps] }),
);

/** An absolute path for each region. */
export function* filesIn(search: Omit<RegionSearch, 'of'>): Generator<string | typeof GAVE_UP> {
  for (const example of regions({ ...search, of: 'paths', avoid: [...MALFORMED, ...search.avoid] })) {
    if (example === GAVE_UP) yield example;
    else {
      const letters = new Map([...swaps].map(([letter, swapped]) => [swapped, letter]));
      const path = example.replace(END, '').replace(/[\ue001-\uf8ff]/g, (char) => letters.get(char) ?? char);
      yield /^[a-z]:\//i.test(path) ? path : `/${path}`;
    }
  }
}
