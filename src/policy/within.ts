// The policy as it is seen from a folder below the root.
import type { PathEntry, PathPattern, Policy, PolicyScope } from '../model/policy.ts';
import { patternMatcher } from '../patterns/path-pattern.ts';
import { foldersAbove, relativeInside } from '../util/paths.ts';
import { isInHome } from './lookup.ts';

/** The patterns that match, counted from `folder`, what this one matches inside it. */
export function patternsWithin(folder: string, pattern: PathPattern): PathPattern[] {
  if (pattern === '**' || patternMatcher(pattern)(folder)) return ['**'];
  let rests = [pattern.split('/')];
  for (const name of folder.split('/')) {
    const after = ([first = '', ...rest]: readonly string[]): string[][] => {
      if (first === '**') return [[first, ...rest], ...(rest.length > 0 ? after(rest) : [])];
      return patternMatcher(first)(name) ? [rest] : [];
    };
    rests = rests.flatMap(after);
  }
  return [...new Set(rests.map((steps) => steps.join('/')))];
}

function entriesWithin(folder: string, entries: readonly PathEntry[]): PathEntry[] {
  return entries.flatMap((entry) => {
    if (isInHome(entry)) return entry;
    const except = entry.except?.flatMap((each) => patternsWithin(folder, each));
    return patternsWithin(folder, entry.pattern).map((pattern) => ({ ...entry, pattern, except }));
  });
}

function pathsWithin(folder: string, paths: readonly string[]): string[] {
  return paths.flatMap((path) => relativeInside(folder, path) || []);
}

function scopeWithin(folder: string, scope: PolicyScope): PolicyScope {
  const moved = <Item extends { readonly path: string }>(items: readonly Item[]): Item[] =>
    items.flatMap((item) => pathsWithin(folder, [item.path]).map((path) => ({ ...item, path })));
  const nearest = ['', ...foldersAbove(`${folder}/`)]
    .map((above) => scope.folders.find(({ path }) => path === above))
    .findLast(Boolean);
  return {
    files: moved(scope.files),
    folders: [...(nearest ? [{ ...nearest, path: '' }] : []), ...moved(scope.folders)],
    testPatterns: entriesWithin(folder, scope.testPatterns),
    newTests: entriesWithin(folder, scope.newTests),
    instructions: entriesWithin(folder, scope.instructions),
    features: scope.features && entriesWithin(folder, scope.features),
    prose: scope.prose.flatMap((group) => {
      const [files, asks] = [pathsWithin(folder, group.files), entriesWithin(folder, group.asks)];
      return files.length > 0 ? entriesWithin(folder, [group.allow]).map((allow) => ({ allow, asks, files })) : [];
    }),
  };
}

/** The policy of a repository whose root would be `folder`. */
export function policyWithin(folder: string, policy: Policy): Policy {
  return {
    ...policy,
    paths: entriesWithin(folder, policy.paths),
    scope: policy.scope && scopeWithin(folder, policy.scope),
    ignored: pathsWithin(folder, policy.ignored),
  };
}
