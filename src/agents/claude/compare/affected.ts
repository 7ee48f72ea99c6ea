import type { Context } from '../../../model/agent.ts';
import type { PathKind } from '../../../model/call.ts';
import { foldedNames, foldGlob } from '../../../patterns/glob.ts';
import { indexByOverlap, indexGlobs } from '../../../patterns/indexes.ts';
import { foldCase } from '../../../patterns/wildcard.ts';
import { ruleSpelling } from '../paths/anchor.ts';
import { unconfined } from '../sandbox.ts';
import { sessionOf } from '../session.ts';
import type { ClaudeSettings } from '../settings.ts';
import { groundOf } from './index.ts';
import { reachesOf } from './reaches.ts';
import { changesBetween, sideOf } from './sides.ts';

/** A file tool decides differently only where a rule that one side lacks matches either end of the path. */
export function affected(
  before: ClaudeSettings,
  after: ClaudeSettings,
  context: Context,
): (path: string) => readonly PathKind[] {
  const [was, is] = [sessionOf(before, context), sessionOf(after, context)];
  const changed = (['Edit', 'Read'] as const).flatMap((tool) =>
    changesBetween(
      sideOf((verdict) => reachesOf(was, [tool], verdict)),
      sideOf((verdict) => reachesOf(is, [tool], verdict)),
    ).map(({ reach }) => reach),
  );
  if (groundOf(was) !== groundOf(is) || changed.some(({ shapes }) => !shapes)) return () => ['read', 'edit', 'script'];

  // The sandbox reads paths in its own way, so nothing is ruled out for a script inside it.
  const free = unconfined(was);
  const always: PathKind[] = free && free.reason === unconfined(is)?.reason ? [] : ['script'];
  if (changed.length === 0) return () => always;
  const globs = changed.flatMap(({ glob }) => (glob ? [[foldGlob(glob), true] as const] : []));
  const matchesOf = indexGlobs(globs);
  const isMatched = (path: string): boolean => matchesOf(foldedNames(ruleSpelling(path).slice(1))).length > 0;
  const overlapping = indexByOverlap(changed, ({ shapes }) => shapes?.[0]?.prefix ?? '');
  const start = context.root.replace(/\/?$/, '/');
  const last = { folder: '\0', isNear: false };
  /** Neighbours come together, and most folders are far from every changed rule. */
  function isNear(path: string): boolean {
    const folder = path.slice(0, path.lastIndexOf('/') + 1);
    if (folder !== last.folder) {
      last.folder = folder;
      last.isNear = overlapping(foldCase(ruleSpelling(start + folder).slice(1))).length > 0;
    }
    return last.isNear;
  }
  const matched: PathKind[] = ['read', 'edit', ...always];
  return (path) => {
    const written = start + path;
    const real = context.disk.realPath(written);
    return (isNear(path) && isMatched(written)) || (real !== written && isMatched(real)) ? matched : always;
  };
}
