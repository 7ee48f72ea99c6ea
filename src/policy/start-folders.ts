// The folders below the root in which people start an agent, and the policy as it is seen from one of them.
import { Minimatch } from 'minimatch';
import type { AgentInfo } from '../model/manifest.ts';
import type { PathEntry, PathPattern, Policy, PolicyScope } from '../model/policy.ts';
import { expandBraces } from '../patterns/names.ts';
import { patternMatcher } from '../patterns/path-pattern.ts';
import { CONFIG_FILE } from '../project/config.ts';
import { foldersOf } from '../repo/listing.ts';
import { PermsError } from '../util/errors.ts';
import { foldersAbove, relativeInside } from '../util/paths.ts';
import { isInHome } from './lookup.ts';

/** Each gets a copy of the command rules, and so does the lock. */
const MOST_FOLDERS = 100;

function foldersMatching(written: string, files: readonly string[]): string[] {
  const glob = written
    .trim()
    .replaceAll('\\', '/')
    .replace(/^!?\.?\/*(?<=\/|!|^)|\/+$/g, '');
  if (glob.split('/').includes('..') || /^[a-z]:|^~/i.test(glob))
    throw new PermsError(`${CONFIG_FILE}: the start folder "${written}" is not a path from the repository's root`);
  const matchers = expandBraces(written, [glob], false).map((each) => new Minimatch(each, { nobrace: true }));
  return foldersOf(files).filter((folder) => folder === glob || matchers.some((each) => each.match(folder)));
}

/** The folders that the config's globs name. As in a list of workspaces, a glob that starts with `!` takes some out. */
export function expandStartFolders(
  globs: readonly string[],
  files: readonly string[],
): { folders: string[]; warnings: string[] } {
  const chosen = new Set<string>();
  const warnings: string[] = [];
  // The root is always a start folder.
  for (const glob of globs.filter((each) => !/^\s*\.?\/?\s*$/.test(each))) {
    const found = foldersMatching(glob, files);
    if (glob.trim().startsWith('!')) for (const folder of found) chosen.delete(folder);
    else if (found.length === 0) warnings.push(`"${glob}" in "startFolders" matches no folder that git sees.`);
    else for (const folder of found) chosen.add(folder);
  }
  if (chosen.size > MOST_FOLDERS)
    throw new PermsError(
      `"startFolders" matches ${chosen.size} folders, and at most ${MOST_FOLDERS} can have settings`,
      'name only the folders in which people start an agent',
    );
  return { folders: [...chosen].sort(), warnings };
}

/** The files that `init` writes in these folders. */
export function startFiles(folders: readonly string[], agents: readonly AgentInfo[]): string[] {
  return folders.flatMap((folder) => agents.map(({ manifest }) => `${folder}/${manifest.settingsFile}`));
}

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

export function entriesWithin(folder: string, entries: readonly PathEntry[]): PathEntry[] {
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
