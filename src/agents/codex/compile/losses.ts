import type { Loss } from '../../../core/agent.ts';
import { patternMatcher } from '../../../core/path-pattern.ts';
import type { Policy } from '../../../core/policy.ts';
import { editEntryFinder } from '../../../core/policy-lookup.ts';
import { count } from '../../../core/words.ts';
import { type File, type Grant, nearestGrant } from './grants.ts';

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
