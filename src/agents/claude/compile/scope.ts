// Chooses the Edit rules that come closest to the policy's scope within a budget. In Claude Code the strictest matching
// rule wins, so `Edit(/src/**)` can have an ask inside it, but an ask can have no allow inside it.
import type { PathEntry, PolicyScope, ScopedFile } from '../../../model/policy.ts';
import { isLooser, stricter, VERDICTS, type Verdict } from '../../../model/verdict.ts';
import { buildTree, filesUnder, nodePattern, type TreeNode } from '../../../patterns/file-tree.ts';
import { indexGlobsInAnyCase } from '../../../patterns/indexes.ts';
import { escapePattern, patternGlob, patternMatcher } from '../../../patterns/path-pattern.ts';
import { chooseRules, type Move, type PlacementProblem, placementBonus } from '../../../patterns/tree-chooser.ts';
import { foldCase } from '../../../patterns/wildcard.ts';
import { editEntryFinder } from '../../../policy/lookup.ts';
import { isInFeatures, scopeReason, worthIn } from '../../../policy/scope.ts';
import { getOrCreate } from '../../../util/collections.ts';
import { spellPattern } from '../settings/gitignore.ts';

/** The strictest rule so far on the way down the tree. A rule further down can only be stricter. */
type State = Verdict | 'unmatched';

interface File extends Pick<ScopedFile, 'path' | 'worth'> {
  /** Its verdict under the fixed rules, which do not count towards the budget. */
  readonly given: Verdict | undefined;
}

/** Patterns for tests, such as `*.test.ts` in every folder, may take about this share of the budget. */
const TEST_PATTERN_SHARE = 0.05;

function verdictIn(state: State, { given }: File): Verdict {
  return state === 'unmatched' ? (given ?? 'ask') : stricter(state, given ?? 'allow');
}

const REACHABLE = new Map<State, readonly Verdict[]>([
  ['unmatched', ['allow', 'deny']],
  ...VERDICTS.map((state) => [state, VERDICTS.filter((to) => isLooser(state, to))] as const),
]);

function problemFor(tree: TreeNode<File>, files: readonly File[], scope: PolicyScope): PlacementProblem<File, State> {
  const inexact = new Set(inexactNodes(tree));
  const undeniable = undeniableNodes([...inexact], files);
  const isLegal = (node: TreeNode<File>, to: Verdict): boolean => {
    if (to === 'allow') return !inexact.has(node) && isInFeatures(scope, node.path, node.children.size > 0);
    return to === 'ask' || (!scope.features && !undeniable.has(node));
  };
  const movesAt = (node: TreeNode<File>, state: State): Move<State>[] =>
    (REACHABLE.get(state) ?? [])
      .filter((to) => isLegal(node, to))
      .map((to) => ({ to, cost: 1, bonus: placementBonus(node, to === 'allow', state === 'allow') }));
  // Most nodes are files that can take any rule, so their moves are all the same.
  const onPlainFile = new Map<State, Move<State>[]>();
  return {
    start: 'unmatched',
    worth: (file, state) => file.worth[verdictIn(state, file)],
    moves(node, state) {
      // A rule on the root would decide for every folder that is ever added.
      if (node.path === '') return [];
      const isPlainFile = node.children.size === 0 && !scope.features && !inexact.has(node);
      return isPlainFile ? getOrCreate(onPlainFile, state, () => movesAt(node, state)) : movesAt(node, state);
    },
  };
}

/** The nodes that no rule can name exactly, because a character such as `?` has to be written as a wildcard. */
function inexactNodes(node: TreeNode<File>, found: TreeNode<File>[] = []): TreeNode<File>[] {
  for (const child of node.children.values()) {
    if (!isNameable(child.path)) found.push(child);
    inexactNodes(child, found);
  }
  return found;
}

/** The inexact nodes that must get no deny, since their wildcard might match a file that must not be denied. */
function undeniableNodes(inexact: readonly TreeNode<File>[], files: readonly File[]): Set<TreeNode<File>> {
  if (inexact.length === 0) return new Set();
  const widened = (node: TreeNode<File>): string => spellPattern(nodePattern(node)).text.replaceAll('?', '*');
  const lookUp = indexGlobsInAnyCase(inexact.map((node) => [patternGlob(widened(node)), node] as const));
  return new Set(
    files.filter(({ worth }) => worth.deny === undefined).flatMap(({ path }) => lookUp(path).map(({ value }) => value)),
  );
}

function isNameable(path: string): boolean {
  return /^[\w./@+-]*$/.test(path) || spellPattern(escapePattern(path)).isExact;
}

/** The entries, at most `budget` of them, that best express the scope on top of the fixed ones. */
export function chooseScope(scope: PolicyScope, fixed: readonly PathEntry[], budget: number): PathEntry[] {
  // A feature narrows only what is allowed. The denies are those that coverage alone gives.
  const denies = scope.features
    ? chooseScope({ ...scope, features: undefined }, fixed, budget).filter(({ verdict }) => verdict === 'deny')
    : [];
  return [...denies, ...chooseEntries(scope, [...fixed, ...denies], budget - denies.length)];
}

function chooseEntries(scope: PolicyScope, fixed: readonly PathEntry[], budget: number): PathEntry[] {
  const testPatterns = scope.features ? [] : scope.testPatterns.slice(0, Math.round(budget * TEST_PATTERN_SHARE));
  const entryFor = editEntryFinder([...fixed, ...testPatterns]);
  const files = scope.files.map(
    (file): File => ({ path: file.path, worth: worthIn(scope, file), given: entryFor(file.path)?.verdict }),
  );
  const tree = buildTree(files, foldCase);
  // If nothing fits the budget, no rule is chosen and every file asks, which is safe.
  const choices = chooseRules(tree, problemFor(tree, files, scope), budget - testPatterns.length) ?? [];

  const reached = new Map<string, Verdict>();
  for (const { node, state } of choices)
    for (const file of filesUnder(node)) reached.set(file.path, verdictIn(state, file));
  const chosen = choices.map(({ node, state }): PathEntry => {
    const verdict = state as Verdict;
    const decided = filesUnder(node).flatMap(({ path }) => (reached.get(path) === verdict ? [path] : []));
    return { access: 'edit', verdict, pattern: nodePattern(node), reason: scopeReason(scope, verdict, decided) };
  });
  const unreached = files.filter(({ path, given }) => given === 'allow' && !reached.has(path)).map(({ path }) => path);
  const needed = testPatterns.filter(({ pattern }) => unreached.some(patternMatcher(pattern)));
  // If the budget is full and folder rules make a test pattern needless, choose again without that pattern.
  return needed.length < testPatterns.length && chosen.length + testPatterns.length === budget
    ? chooseEntries({ ...scope, testPatterns: needed }, fixed, budget)
    : [...chosen, ...needed];
}
