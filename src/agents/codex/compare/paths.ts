import type { Call, PathKind } from '../../../model/call.ts';
import type { ComparisonBuilder, Direction } from '../../../model/comparison.ts';
import { examplePath } from '../../../patterns/glob.ts';
import { GAVE_UP } from '../../../patterns/regions.ts';
import { cachedFor } from '../../../util/collections.ts';
import { isAbsolute, isInside, parentOf, relativeInside } from '../../../util/paths.ts';
import { grantsOver, isReadable, movableAbove } from '../paths/decide.ts';
import type { HidingGlob } from '../paths/glob.ts';
import type { Grant } from '../profile/grants.ts';
import type { Sandbox } from '../profile/sandbox.ts';
import { filesIn, globShape, insideShape, pathShapes } from './file-shapes.ts';

const shapeOf = cachedFor(globShape);
const keyOf = cachedFor(({ glob, reach }: HidingGlob) => `${reach} ${JSON.stringify(glob.steps)}`);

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
  // Named paths cut the disk into parts that each have one access, so a new file in each stands for the whole part.
  const named = new Set([cwd, ...loose.grants.keys(), ...strict.grants.keys(), '']);
  function examplesAt(path: string): string[] {
    let fresh = `${path}/x`;
    while (named.has(fresh) || disk.kindOf(fresh)) fresh += 'x';
    return disk.kindOf(path || '/') === 'file' ? [path] : [fresh];
  }
  const hiddenAnyway = loose.globs.map(shapeOf);
  const refusesMore = strict.isOn && loose.mayAsk && !strict.mayAsk;
  const seen = new Set<string>();

  for (const path of named) {
    const [wide, narrow] = [grantAt(loose, path), grantAt(strict, path)];
    if (wide?.access === narrow?.access && !refusesMore) continue;
    const rule = [wide, narrow].find((grant) => grant?.path === path && grant.rule)?.rule;
    const examples = examplesAt(path);
    // One witness is enough for all the parts that differ in the same way because of the same entries.
    const key = JSON.stringify([wide?.path, wide?.access, narrow?.path, narrow?.access]);
    const isEcho = wide?.access === narrow?.access && found.has(undefined, direction);
    if (!isEcho && seen.size < seen.add(key).size) {
      const calls = (['edit', 'script'] as const).flatMap((kind) => [...callsOn(loose, kind, examples)]);
      found.inquire({ direction, ...(rule && { rule }), calls });
    }
    if (!isReadable(wide) || isReadable(narrow)) continue;
    const below = [...named].filter((other) => other !== path && isInside(path, other)).flatMap(pathShapes);
    const search = filesIn({ within: [insideShape(path)], avoid: [...below, ...hiddenAnyway], split: [] });
    const itself = path === '' || disk.kindOf(path) === 'folder' ? [] : [path];
    found.inquire({ direction, ...(rule && { rule }), calls: callsOn(loose, 'read', itself, examples, search) });
  }

  const shared = new Set(loose.globs.map(keyOf));
  const added = strict.globs.filter((glob) => !shared.has(keyOf(glob)));
  if (added.length === 0) return;
  const edges = [...loose.grants.keys()]
    .filter((path) => isReadable(grantAt(loose, path)) !== isReadable(grantAt(loose, parentOf(path))))
    .map(pathShapes);
  for (const glob of added) {
    const example = examplePath(glob.glob);
    const first = example.split('/').every((name) => /[^.]/.test(name))
      ? [isAbsolute(example) ? example : `/${example}`]
      : [];
    const search = filesIn({ within: [shapeOf(glob)], avoid: hiddenAnyway, split: edges });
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
