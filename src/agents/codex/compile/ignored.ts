import type { Target } from '../../../model/agent.ts';
import { IGNORED_EVIDENCE, ignoredPatterns } from '../../../model/entry.ts';
import type { Policy } from '../../../model/policy.ts';
import { literalPath } from '../../../patterns/path-pattern.ts';
import { editEntryFinder } from '../../../policy/lookup.ts';
import { parentOf, resolvePath } from '../../../util/paths.ts';
import type { CodexSettings } from '../settings/index.ts';
import { type Grant, isNameable } from './grants.ts';

/** What git ignores beside a task's files would be let in with their folder. */
export function ignoredNeighbours(
  policy: Policy,
  { tree, previous }: Target<CodexSettings>,
  grants: readonly Grant[],
): Grant[] {
  if (policy.scope) return [];
  const entryFor = editEntryFinder(policy.paths);
  const access = new Map(grants.map((grant) => [grant.path, grant.access]));
  const ignored = ignoredPatterns(policy.ignored, previous).flatMap((pattern) => literalPath(pattern)?.path ?? []);
  const isPlain = (path: string): boolean =>
    tree.realPath(resolvePath(tree.root, path)) === resolvePath(tree.root, path);
  return (
    [...new Set(ignored)]
      .filter(
        (path) => access.get(parentOf(path)) === 'write' && !access.has(path) && isNameable(path) && isPlain(path),
      )
      // Anything else that the policy names is allowed, or has its own entry.
      .filter((path) => !entryFor(`${path}/x`))
      .map((path) => ({ path, access: 'read', reason: { origin: 'task', evidence: IGNORED_EVIDENCE.outOfScope } }))
  );
}
