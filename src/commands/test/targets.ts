import { isPathKind, NEW_FILE } from '../../model/call.ts';
import { examplePath } from '../../patterns/glob.ts';
import { literalPath, patternGlob, patternMatcher } from '../../patterns/path-pattern.ts';
import { translateAlternatives } from '../../policy/user-glob.ts';
import { isAbsolute, joinPath, nameOf, parentOf, relativeInside } from '../../util/paths.ts';
import type { BoundaryTest } from './read-tests.ts';
import { examplesOf } from './rule-probes.ts';
import type { Candidate } from './types.ts';

export interface Targets {
  readonly targets: readonly string[];
  /** A glob that matches no file, which may be a slip. */
  readonly isUnmatched: boolean;
}

/** Paths that a looser rule names. No file has to be there for the agent to make one. */
function openings(candidate: Candidate, base: string): string[] {
  const { root } = candidate.context;
  return examplesOf(candidate)
    .filter(({ rule }) => rule.verdict !== 'deny' || rule.text.includes('(!'))
    .flatMap(({ calls }) => calls.filter(({ kind }) => isPathKind(kind)))
    .flatMap(({ target }) => relativeInside(base, isAbsolute(target) ? target : `${root}/${target}`) ?? []);
}

/** What a test's target stands for. A glob means the files that match now, and some that could be made. */
export function targetsOf({ call, expect }: BoundaryTest, candidate: Candidate): Targets {
  if (!isPathKind(call.kind)) return { targets: [call.target], isUnmatched: false };
  const { snapshot, context } = candidate;
  const isInHome = call.target.startsWith('~/');
  const [glob, existing] = isInHome ? [call.target.slice(2), []] : [call.target, snapshot.files];
  const parts = translateAlternatives(glob, existing, 'deny');
  const paths = parts.flatMap(({ files, bound, isExact }) => {
    const named = literalPath(bound);
    if (named && !named.isFolder) return files.length > 0 ? files : [named.path];
    // A new file may be one that the baseline rightly protects, so an expected allow is about those that exist.
    if (files.length > 0 && (expect.includes('allow') || !isExact)) return files;
    const example = examplePath(patternGlob(bound.replace(/(^|\/)\*\*$/, `$1${NEW_FILE}`)));
    if (expect.includes('allow') || !isExact) return [example];
    const opened = openings(candidate, isInHome ? context.home : context.root).flatMap((path) => [
      path,
      joinPath(parentOf(example), path),
      joinPath(parentOf(path), nameOf(example)),
    ]);
    return [...files, example, ...opened.filter(patternMatcher(bound))];
  });
  return {
    targets: [...new Set(paths)].map((path) => (isInHome ? `${context.home}/${path}` : path)),
    isUnmatched:
      !isInHome && parts.every(({ files, bound }) => files.length === 0 && literalPath(bound)?.isFolder !== false),
  };
}
