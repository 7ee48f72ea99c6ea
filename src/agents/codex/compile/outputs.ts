// Grants the ignored folders that builds and tests write.
import type { Loss, Target } from '../../../model/agent.ts';
import type { Policy } from '../../../model/policy.ts';
import { literalPath } from '../../../patterns/path-pattern.ts';
import { editEntryFinder, isInHome } from '../../../policy/lookup.ts';
import { compareText, uniqueBy } from '../../../util/collections.ts';
import { foldersAbove, isInside, resolvePath } from '../../../util/paths.ts';
import { PROTECTED_NAMES } from '../decide/sandbox.ts';
import type { CodexSettings } from '../settings/index.ts';
import { pathRuleText } from '../settings/path-rule.ts';
import { type Grant, isNameable, nearestGrant } from './grants.ts';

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
    .flatMap(({ tool, outputs }) =>
      outputs.map(
        (path): Grant => ({ path, access: 'write', reason: { origin: 'build', evidence: `${tool} writes here` } }),
      ),
    )
    .filter(({ path }) => (entryFor(`${path}/x`)?.verdict ?? 'allow') === 'allow')
    .filter(({ path }) => !path.split('/').some((name) => [...PROTECTED_NAMES, '.claude'].includes(name)))
    .sort((a, b) => foldersAbove(a.path).length - foldersAbove(b.path).length || compareText(a.path, b.path));
}

/**
 * Codex mounts a read-only `.git`, `.codex` and so on in each granted folder, and a build that empties the folder fails
 * on them. An entry for such a name, which does not exist, grants nothing and prevents the mount.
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
): { grants: Grant[]; losses: Loss[] } {
  const { tree } = target;
  const guarded = policy.paths.flatMap(
    ({ verdict, pattern }) => (verdict !== 'allow' && literalPath(pattern)?.path) || [],
  );
  const isUsable = ({ path }: Grant): boolean => {
    const location = resolvePath(tree.root, path);
    const isGuarded = guarded.some((named) => isInside(path, named) || isInside(named, path));
    return isNameable(path) && !isGuarded && tree.realPath(location) === location && tree.kindOf(location) !== 'file';
  };
  const pinned = pinnedFolders(policy, target).filter(isUsable);
  const wanted = uniqueBy(buildFolders(policy), ({ path }) => path).filter(isUsable);
  const opened = new Set([...pinned, ...wanted].map(({ path }) => path));
  const kept = uniqueBy(
    [...others.filter(({ path, access }) => access === 'write' || !opened.has(path)), ...pinned],
    ({ path }) => path,
  );
  const access = new Map(kept.map((grant) => [grant.path, grant.access]));
  const shut = wanted.filter(({ path }) => access.get(nearestGrant(access, path) ?? '') !== 'write');
  const built = shut.slice(0, MOST_BUILD_FOLDERS);
  const emptied = new Set(policy.builds?.flatMap(({ emptiesOutputs, outputs }) => (emptiesOutputs ? outputs : [])));
  const pathsOf = (grants: readonly Grant[]): string[] => grants.map(({ path }) => path);
  const losses = [
    { message: 'Builds and tests may write these ignored folders', paths: pathsOf(built) },
    {
      message: 'A grant works only once its folder exists, so create these, or approve the first build',
      paths: pathsOf(built).filter((path) => !tree.kindOf(resolvePath(tree.root, path))),
    },
    {
      message: `Only ${MOST_BUILD_FOLDERS} output folders are opened, so pin those that you need of the rest to "allow"`,
      paths: pathsOf(shut.slice(MOST_BUILD_FOLDERS)),
    },
  ];
  return {
    grants: [
      ...kept,
      ...built,
      ...[...pinned, ...built].filter(({ path }) => emptied.has(path)).flatMap(withoutMounts),
    ],
    losses: losses.filter(({ paths }) => paths.length > 0),
  };
}
