// Searches for a path that two of Codex's sandboxes decide differently.
import type { Call, PathKind } from '../../../model/call.ts';
import type { ComparisonBuilder, Direction } from '../../../model/comparison.ts';
import { type Automaton, pathAutomaton } from '../../../patterns/automaton.ts';
import { ANY_FOLDERS, examplePath, literalSteps, type Step } from '../../../patterns/glob.ts';
import { GAVE_UP, type RegionSearch, regions } from '../../../patterns/regions.ts';
import { foldCase, ONE, STAR, type Token } from '../../../patterns/wildcard.ts';
import { cachedFor, getOrCreate } from '../../../util/collections.ts';
import { isAbsolute, isInside, parentOf, relativeInside } from '../../../util/paths.ts';
import { grantsOver, isReadable, movableAbove } from '../decide/paths.ts';
import type { Grant, HidingGlob, Sandbox } from '../decide/sandbox.ts';

const automatonOf = cachedFor(globAutomaton);
const keyOf = cachedFor(({ glob, maxDepth }: HidingGlob) => `${maxDepth} ${JSON.stringify(glob.steps)}`);

function grantAt(sandbox: Sandbox, path: string): Grant | undefined {
  return sandbox.isOn ? grantsOver(sandbox.grants, path)[0] : { path: '', access: 'write' };
}

function* callsOn(
  { context }: Sandbox,
  kind: PathKind,
  ...lists: Iterable<string | typeof GAVE_UP>[]
): Generator<Call | typeof GAVE_UP> {
  for (const list of lists)
    for (const path of list)
      yield path === GAVE_UP ? path : { kind, target: relativeInside(context.root, path) || path };
}

/** Looks for what `loose` lets through and `strict` does not. */
function compareOneWay(found: ComparisonBuilder, direction: Direction, loose: Sandbox, strict: Sandbox): void {
  const { disk, cwd } = loose.context;
  // The named paths cut the disk into parts with one access each, so one new file in each part is enough.
  const named = new Set([cwd, ...loose.grants.keys(), ...strict.grants.keys(), '']);
  function examplesAt(path: string): string[] {
    let fresh = `${path}/x`;
    while (named.has(fresh) || disk.kindOf(fresh)) fresh += 'x';
    return disk.kindOf(path || '/') === 'file' ? [path] : [fresh];
  }
  const hiddenAnyway = loose.globs.map(automatonOf);
  const refusesMore = strict.isOn && loose.mayAsk && !strict.mayAsk;
  const seen = new Set<string>();

  for (const path of named) {
    const [wide, narrow] = [grantAt(loose, path), grantAt(strict, path)];
    if (wide?.access === narrow?.access && !refusesMore) continue;
    const rule = [wide, narrow].find((grant) => grant?.path === path && grant.rule)?.rule;
    const examples = examplesAt(path);
    // One witness is enough for all the parts that differ in the same way because of the same rules.
    const key = JSON.stringify([wide?.path, wide?.access, narrow?.path, narrow?.access]);
    const isRepeat = wide?.access === narrow?.access && found.has(undefined, direction);
    if (!isRepeat && seen.size < seen.add(key).size) {
      const calls = (['edit', 'script'] as const).flatMap((kind) => [...callsOn(loose, kind, examples)]);
      found.inquire({ direction, ...(rule && { rule }), calls });
    }
    if (!isReadable(wide) || isReadable(narrow)) continue;
    const below = [...named].filter((other) => other !== path && isInside(path, other)).flatMap(pathAutomata);
    const search = filesIn({ within: [insideAutomaton(path)], avoid: [...below, ...hiddenAnyway], split: [] });
    const itself = path === '' || disk.kindOf(path) === 'folder' ? [] : [path];
    found.inquire({ direction, ...(rule && { rule }), calls: callsOn(loose, 'read', itself, examples, search) });
  }

  const shared = new Set(loose.globs.map(keyOf));
  const added = strict.globs.filter((glob) => !shared.has(keyOf(glob)));
  if (added.length === 0) return;
  const edges = [...loose.grants.keys()]
    .filter((path) => isReadable(grantAt(loose, path)) !== isReadable(grantAt(loose, parentOf(path))))
    .map(pathAutomata);
  for (const glob of added) {
    const example = examplePath(glob.glob);
    const first = example.split('/').every((name) => /[^.]/.test(name))
      ? [isAbsolute(example) ? example : `/${example}`]
      : [];
    const search = filesIn({ within: [automatonOf(glob)], avoid: hiddenAnyway, split: edges });
    found.inquire({ direction, rule: glob.rule, calls: callsOn(loose, 'read', first, search) });
  }
}

/** No verdict shows that a read-only path can be replaced by renaming a folder above it. */
function compareRenames(found: ComparisonBuilder, mayLoosen: boolean, loose: Sandbox, strict: Sandbox): void {
  const freed = new Set<string>();
  for (const [path, [grant]] of loose.grants) {
    const folder = grant?.rule && grant.access !== 'write' && movableAbove(loose, path);
    if (!folder || freed.has(folder) || grantAt(strict, path)?.access === 'write' || movableAbove(strict, path))
      continue;
    freed.add(folder);
    const reason = `a script can ${mayLoosen ? 'now' : 'no longer'} get round ${grant.rule.text} by renaming ${folder}`;
    found.doubt({ reason, rule: grant.rule, mayLoosen });
  }
}

export function comparePaths(found: ComparisonBuilder, before: Sandbox, after: Sandbox): void {
  compareOneWay(found, 'looser', after, before);
  compareOneWay(found, 'stricter', before, after);
  compareRenames(found, true, after, before);
  compareRenames(found, false, before, after);
}

// `regions` ignores letter case, and takes a folder with all that is in it. Codex's globs are case-sensitive and match
// only files. So each upper-case letter is swapped for a private-use character, and `END` closes a file's name.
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

function globAutomaton({ glob, maxDepth }: HidingGlob): Automaton {
  const isBounded = Number.isFinite(maxDepth) && (glob.steps.includes(ANY_FOLDERS) || glob.steps.length > maxDepth);
  // No real path has this many names, and the search must stay small.
  const tooDeep =
    isBounded && maxDepth < 256 ? [[...Array<Step>(maxDepth).fill([STAR]), ANY_FOLDERS, [STAR]] as const] : [];
  return pathAutomaton(
    { steps: asFile(glob.steps) },
    tooDeep.map((steps) => ({ steps: asFile(steps) })),
  );
}

function insideAutomaton(folder: string): Automaton {
  return pathAutomaton({ steps: [...swapSteps(literalSteps(folder)), ANY_FOLDERS, [ONE, STAR, END]] });
}

/** The path as a file, and as a folder. */
function pathAutomata(path: string): Automaton[] {
  return [insideAutomaton(path), ...(path === '' ? [] : [pathAutomaton({ steps: asFile(literalSteps(path)) })])];
}

const MALFORMED = [[[END]], [['.', END]], [['.', '.', END]], [[STAR, END, ONE, STAR]], [[STAR, END], [STAR]]].map(
  (steps) => pathAutomaton({ steps: [ANY_FOLDERS, ...steps] }),
);

/** An absolute path for each region. */
function* filesIn(search: Omit<RegionSearch, 'of'>): Generator<string | typeof GAVE_UP> {
  for (const example of regions({ ...search, of: 'paths', avoid: [...MALFORMED, ...search.avoid] })) {
    if (example === GAVE_UP) yield example;
    else {
      const letters = new Map([...swaps].map(([letter, swapped]) => [swapped, letter]));
      const path = example.replace(END, '').replace(/[\ue001-\uf8ff]/g, (char) => letters.get(char) ?? char);
      yield /^[a-z]:\//i.test(path) ? path : `/${path}`;
    }
  }
}
