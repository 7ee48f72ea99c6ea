// Spends part of the budget on the scope's patterns for prose and instructions, before the tree of files gets the rest.
import type { PathEntry, Policy, PolicyScope, ProseGroup } from '../../../model/policy.ts';
import { literalPath } from '../../../patterns/path-pattern.ts';
import { editEntryFinder } from '../../../policy/lookup.ts';
import { isInFeatures } from '../../../policy/scope.ts';
import { spellPattern } from '../settings/gitignore.ts';
import { chooseScope } from './scope.ts';

/** The most that prose may take of the budget, and the same for instructions. */
const SHARE = 1 / 6;
/** What prose may take even where code could use the whole budget. */
const SHARE_WHEN_FULL = 1 / 12;

/** Prose that no pattern frees only follows its folder: a folder rule that it earned would reach its neighbours too. */
function freeing(scope: PolicyScope, groups: readonly ProseGroup[]): PolicyScope {
  const freed = new Set(groups.flatMap(({ files }) => files));
  const files = scope.files.map((file) =>
    file.grade === 'prose' && !file.isFixed && !freed.has(file.path)
      ? { ...file, worth: { ...file.worth, allow: 0 } }
      : file,
  );
  return { ...scope, files };
}

/** The policy with those patterns among its paths, and the budget that is left. */
export function withProse(policy: Policy, budget: number): { policy: Policy; budget: number } {
  const { scope } = policy;
  if (!scope) return { policy, budget };
  const share = Math.floor(budget * SHARE);
  const canGuard = scope.instructions.length <= share;
  const guards = canGuard ? scope.instructions : [];
  const isUsable = ({ allow: { pattern }, asks, files }: ProseGroup): boolean =>
    [pattern, ...asks.map((ask) => ask.pattern)].every((each) => spellPattern(each).isExact) &&
    // A wildcard would match new instructions, and new files outside the features.
    (literalPath(pattern) ? files.every((path) => isInFeatures(scope, path)) : canGuard && !scope.features);
  const usable = scope.prose.filter(isUsable);

  // Prose among well-tested code needs no rule of its own. No folder rule reaches a file at the root.
  const isNested = usable.some(({ files }) => files.some((path) => path.includes('/')));
  const forCode = isNested ? chooseScope(freeing(scope, []), [...policy.paths, ...guards], budget - guards.length) : [];
  const isReached = editEntryFinder(forCode.filter(({ verdict }) => verdict === 'allow'));

  const spare = budget - guards.length - forCode.length;
  const room = Math.min(share, Math.max(spare, Math.floor(budget * SHARE_WHEN_FULL)));
  const groups: ProseGroup[] = [];
  const entries: PathEntry[] = [];
  for (const group of usable) {
    const { allow, asks, files } = group;
    if (entries.length + 1 + asks.length > room || files.every(isReached)) continue;
    groups.push(group);
    entries.push(allow, ...asks);
  }
  return {
    policy: { ...policy, paths: [...policy.paths, ...guards, ...entries], scope: freeing(scope, groups) },
    budget: budget - guards.length - entries.length,
  };
}
