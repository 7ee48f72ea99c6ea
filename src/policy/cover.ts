import type { PathPattern } from '../model/policy.ts';
import { buildTree, nodePattern } from '../patterns/file-tree.ts';
import { chooseRules, placementBonus } from '../patterns/tree-chooser.ts';
import { foldCase } from '../patterns/wildcard.ts';

/**
 * The fewest folders and files that hold the chosen files and none of the others. Two names that differ only by
 * case cannot be told apart: `twins` says whether such a pair is taken or left.
 */
export function coverOf(all: readonly string[], chosen: ReadonlySet<string>, twins: 'take' | 'leave'): PathPattern[] {
  const folded = new Set([...chosen].map(foldCase));
  const choices = chooseRules(
    buildTree(
      all.map((path) => ({ path })),
      foldCase,
    ),
    {
      start: false,
      moves: (node, isTaken) =>
        isTaken || node.path === '' ? [] : [{ to: true, cost: 1, bonus: placementBonus(node, true, false) }],
      worth({ path }, isTaken) {
        if (!isTaken) return 0;
        if (chosen.has(path)) return 1;
        return twins === 'take' && folded.has(foldCase(path)) ? 0 : undefined;
      },
    },
    Infinity,
  );
  return (choices ?? []).map(({ node }) => nodePattern(node));
}
