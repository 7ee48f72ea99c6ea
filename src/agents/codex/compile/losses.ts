import type { Loss } from '../../../model/agent.ts';
import { VITE_ENV_REMEDY } from '../../../model/builds.ts';
import type { Policy } from '../../../model/policy.ts';
import { patternMatcher } from '../../../patterns/path-pattern.ts';
import { editEntryFinder } from '../../../policy/lookup.ts';
import { count, listed } from '../../../util/words.ts';
import { type File, type Grant, nearestGrant } from './grants.ts';
import { hiddenMatcher } from './hidden.ts';

/** Each way in which these grants differ from the policy. */
export function grantLosses(policy: Policy, files: readonly File[], grants: readonly Grant[]): Loss[] {
  const access = new Map(grants.map((grant) => [grant.path, grant.access]));
  const isWritable = (path: string): boolean => access.get(nearestGrant(access, path) ?? '') === 'write';
  const entryFor = editEntryFinder(policy.paths);
  const held = files.filter(({ path, worth }) => worth && !isWritable(path)).map(({ path }) => path);
  const denied = files.filter(({ path }) => entryFor(path)?.verdict === 'deny').map(({ path }) => path);
  const folders = grants.filter((grant) => grant.access === 'write').map(({ path }) => path);
  // A folder that had to be cut into would have no allow of its own under Claude Code.
  const mixed = folders.filter((folder) =>
    grants.some(({ path, access }) => access === 'read' && path.startsWith(`${folder}/`)),
  );
  const unenforced = policy.paths
    .filter(
      ({ access: kind, verdict, pattern }) =>
        kind === 'edit' && verdict !== 'allow' && pattern.replace(/\/\*\*$/, '').includes('*'),
    )
    .map(({ pattern }) => pattern)
    .filter((pattern) =>
      folders.some(
        (folder) =>
          pattern.startsWith('*') ||
          patternMatcher(pattern.replace(/\/[^/]*\*.*$/, ''))(folder) ||
          pattern.startsWith(`${folder}/`),
      ),
    );
  return [
    {
      message: 'It cannot refuse an edit, so a patch to a denied file asks (a script is stopped)',
      paths: [],
      applies: denied.length > 0,
    },
    {
      message: `It grants only folders, within a budget, so ${count(held.length, 'file')} that the policy would allow still ask${held.length === 1 ? 's' : ''}`,
      paths: held,
      applies: held.length > 0,
    },
    { message: 'A grant on a mixed folder also lets in any new file there', paths: mixed, applies: mixed.length > 0 },
    {
      message: 'It has no globs for writing, so inside a grant these protect only the present files',
      paths: unenforced,
      applies: unenforced.length > 0,
    },
  ].flatMap(({ applies, ...loss }) => (applies ? loss : []));
}

/** The tests and builds that no grant can make work. */
export function buildLosses({ builds = [], paths }: Policy): Loss[] {
  const isHidden = hiddenMatcher(paths);
  const envFiles = [...new Set(builds.flatMap((build) => build.envFiles))].filter(isHidden);
  const listeners = [...new Set(builds.filter(({ listens }) => listens).map(({ tool }) => tool))];
  const losses: Loss[] = [];
  if (envFiles.length > 0) {
    const message = `Vite and Vitest crash on a hidden env file, even outside the sandbox. To run them and keep the secret, ${VITE_ENV_REMEDY} beside`;
    losses.push({ message, paths: envFiles, isGrave: true });
  }
  if (listeners.length > 0) {
    const message = `The sandbox allows no local socket, so ${listed(listeners)} must leave it, which asks each time`;
    losses.push({ message, paths: [] });
  }
  return losses;
}
