// Lets builds and tests run in Codex's sandbox: grants the ignored folders that they write, and moves their caches to a
// temporary folder.

import { CACHE_ROOT } from '../../../catalog/build-tools.ts';
import type { Compiled, Loss, Target } from '../../../model/agent.ts';
import { VITE_ENV_REMEDY } from '../../../model/builds.ts';
import type { BlockEntry } from '../../../model/entry.ts';
import type { Policy } from '../../../model/policy.ts';
import { literalPath } from '../../../patterns/path-pattern.ts';
import { editEntryFinder, isInHome } from '../../../policy/lookup.ts';
import { compareText, uniqueBy, valueAt } from '../../../util/collections.ts';
import { foldersAbove, isInside, resolvePath } from '../../../util/paths.ts';
import { listed } from '../../../util/words.ts';
import { isLinked, lossOn } from '../../shared/compile.ts';
import { PROTECTED_NAMES } from '../decide/sandbox.ts';
import type { CodexSettings } from '../settings/index.ts';
import { CONFIG_FILE } from '../settings/locations.ts';
import { pathRuleText } from '../settings/path-rule.ts';
import { VARIABLES_TABLE } from '../settings/profile.ts';
import { dottedKey, tomlString } from '../settings/table.ts';
import { hiddenMatcher } from './paths.ts';
import { type Grant, isNameable, nearestGrant } from './scope.ts';

/** Each is a mount that slows every command. */
const MOST_BUILD_FOLDERS = 40;

/** Folders with no listed file that the team has pinned to allow. */
function pinnedFolders(policy: Policy, { tree, previous }: Target<CodexSettings>): Grant[] {
  return policy.paths.flatMap((entry): Grant[] => {
    const path =
      entry.access === 'edit' && entry.verdict === 'allow' && !isInHome(entry) && literalPath(entry.pattern)?.path;
    if (!path || tree.files.some((file) => isInside(path, file))) return [];
    // Once granted it stays, so that a fresh clone, which has not built yet, gets the same rules.
    const isThere =
      tree.kindOf(resolvePath(tree.root, path)) === 'folder' ||
      previous.some((each) => each.kind === 'rule' && each.text === pathRuleText(path, 'write'));
    return isThere ? [{ path, access: 'write', reason: entry.reason }] : [];
  });
}

/** The shallowest first. A build's own settings name some of them, so none may be a folder that Codex protects. */
function buildFolders({ builds = [], paths }: Policy): Grant[] {
  const entryFor = editEntryFinder(paths);
  return builds
    .flatMap(({ tool, outputs }) => {
      const reason = { origin: 'build', evidence: `${tool} writes here` } as const;
      return outputs.map((path): Grant => ({ path, access: 'write', reason }));
    })
    .filter(({ path }) => (entryFor(`${path}/x`)?.verdict ?? 'allow') === 'allow')
    .filter(({ path }) => !path.split('/').some((name) => [...PROTECTED_NAMES, '.claude'].includes(name)))
    .sort((a, b) => foldersAbove(a.path).length - foldersAbove(b.path).length || compareText(a.path, b.path));
}

/**
 * Codex mounts a read-only `.git`, `.codex` and so on in each granted folder, and a build that empties the folder fails
 * on them. A `write` rule for such a name prevents the mount, and grants nothing since the path does not exist.
 */
function withoutMounts({ path }: Grant): Grant[] {
  const reason = { origin: 'build', evidence: `lets a build empty ${path}` } as const;
  return PROTECTED_NAMES.map((name) => ({ path: `${path}/${name}`, access: 'write', reason }));
}

/** Returns `others` with the output folders opened. */
export function outputGrants(
  policy: Policy,
  target: Target<CodexSettings>,
  others: readonly Grant[],
  isWanted: (grant: Grant) => boolean,
): { grants: Grant[]; losses: Loss[] } {
  const { tree } = target;
  const guarded = policy.paths.flatMap(
    ({ verdict, pattern }) => (verdict !== 'allow' && literalPath(pattern)?.path) || [],
  );
  const isUsable = ({ path }: Grant): boolean => {
    const isGuarded = guarded.some((named) => isInside(path, named) || isInside(named, path));
    return (
      isNameable(path) && !isGuarded && !isLinked(tree, path) && tree.kindOf(resolvePath(tree.root, path)) !== 'file'
    );
  };
  const pinned = pinnedFolders(policy, target).filter(isWanted).filter(isUsable);
  const wanted = uniqueBy(buildFolders(policy), ({ path }) => path)
    .filter(isWanted)
    .filter(isUsable);
  const opened = new Set([...pinned, ...wanted].map(({ path }) => path));
  const kept = uniqueBy(
    [...others.filter(({ path, access }) => access === 'write' || !opened.has(path)), ...pinned],
    ({ path }) => path,
  );
  const access = new Map(kept.map((grant) => [grant.path, grant.access]));
  const readOnly = wanted.filter(({ path }) => access.get(nearestGrant(access, path) ?? '') !== 'write');
  const built = readOnly.slice(0, MOST_BUILD_FOLDERS);
  const emptied = new Set(policy.builds?.flatMap(({ emptiesOutputs, outputs }) => (emptiesOutputs ? outputs : [])));
  const pathsOf = (grants: readonly Grant[]): string[] => grants.map(({ path }) => path);
  const missing = pathsOf(built).filter((path) => !tree.kindOf(resolvePath(tree.root, path)));
  const tooMany = `Only ${MOST_BUILD_FOLDERS} output folders are opened, so pin those that you need of the rest to "allow"`;
  const losses = [
    ...lossOn(pathsOf(built), 'Builds and tests may write these ignored folders'),
    ...lossOn(missing, 'A grant works only once its folder exists, so create these, or approve the first build'),
    ...lossOn(pathsOf(readOnly.slice(MOST_BUILD_FOLDERS)), tooMany),
  ];
  const unmounted = [...pinned, ...built].filter(({ path }) => emptied.has(path)).flatMap(withoutMounts);
  return { grants: [...kept, ...built, ...unmounted], losses };
}

/** A variable that people have set themselves is left alone. */
export function compileCaches({ builds = [] }: Policy, kept: CodexSettings): Compiled {
  const config = kept.layers.find(({ path }) => path === CONFIG_FILE);
  const variables = new Map(builds.flatMap((build) => Object.entries(build.variables)));
  const wanted = [...variables].filter(([name]) => valueAt(config?.value, [...VARIABLES_TABLE, name]) === undefined);
  if (wanted.length === 0) return { entries: [], losses: [] };

  const lines = wanted.map(([name, value]) => `${name} = ${tomlString(value)}`);
  // The comment tells this header from one that a person adds later, which the variables then move under.
  const table = [`[${dottedKey(VARIABLES_TABLE)}] # caches that the sandbox can write`, ...lines].join('\n');
  const under = config?.headerOf(VARIABLES_TABLE);
  // TOML cannot add to a table that is written with braces or dotted keys.
  if (config && !under && !config.canAppend(table)) {
    const message = `Tests and builds cannot write their caches until you add these to your own ${dottedKey(VARIABLES_TABLE)}: ${lines.join(', ')}`;
    return { entries: [], losses: [{ message, paths: [], isGrave: true }] };
  }
  const place = under ? { at: 'cache_variables', text: lines.join('\n'), under } : { at: 'caches', text: table };
  const reason = { origin: 'build', evidence: 'the usual cache folders are read-only' } as const;
  const entry: BlockEntry = { kind: 'block', file: CONFIG_FILE, ...place, ...reason };
  const tools = builds.filter((build) => wanted.some(([name]) => name in build.variables)).map(({ tool }) => tool);
  const message = `The caches of ${listed([...new Set(tools)])} go to ${CACHE_ROOT}`;
  return { entries: [entry], losses: [{ message, paths: [], brief: false }] };
}

/** The tests and builds that no grant can make work. */
export function buildLosses({ builds = [], paths }: Policy): Loss[] {
  const isHidden = hiddenMatcher(paths);
  const envFiles = [...new Set(builds.flatMap((build) => build.envFiles))].filter(isHidden);
  const listeners = [...new Set(builds.filter(({ listens }) => listens).map(({ tool }) => tool))];
  const crash = `Vite and Vitest crash on a hidden env file, even outside the sandbox. To run them and keep the secret, ${VITE_ENV_REMEDY} beside`;
  const losses = lossOn(envFiles, crash, true);
  if (listeners.length > 0) {
    const message = `The sandbox allows no local socket, so ${listed(listeners)} must leave it, which asks each time`;
    losses.push({ message, paths: [], brief: false });
  }
  return losses;
}
