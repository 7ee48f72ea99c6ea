// Chooses the folders that Codex may write, and the `read` entries inside them.

import type { Policy, Reason } from '../../../model/policy.ts';
import type { Snapshot } from '../../../model/snapshot.ts';
import { buildTree, filesUnder, type TreeNode } from '../../../patterns/file-tree.ts';
import { literalPath } from '../../../patterns/path-pattern.ts';
import { chooseRules, type Game, type Move, placementBonus } from '../../../patterns/tree-chooser.ts';
import { editEntryFinder, isInHome } from '../../../policy/lookup.ts';
import { scopeReason, worthIn } from '../../../policy/scope.ts';
import { foldersAbove, nameOf, resolvePath } from '../../../util/paths.ts';

/** `granted` is directly in a `write` entry, and `inherited` further down, where a folder can still be renamed. */
type State = 'read' | 'granted' | 'inherited';

export interface File {
  readonly path: string;
  /** What writing it is worth. Undefined where the policy does not allow that. */
  readonly worth: number | undefined;
  /** Why, where that is not the scope's doing. */
  readonly reason: Reason | undefined;
}

export interface Grant {
  readonly path: string;
  readonly access: 'write' | 'read';
  readonly reason: Reason;
}

/** Stands for the files that a protected folder will have, so that the folder itself has to be named. */
const FUTURE = '\0';
const NAMED_FILE_WORTH = 25;
/** An allow that one rule gives Claude Code takes a folder and each of its other files here. */
const ENTRIES_PER_ALLOW = 12;
const MOST_EXTRA_ENTRIES = 200;

/** Codex takes these for globs, and has no escape. */
export function isNameable(path: string): boolean {
  return !/[*?[\]\\\p{Cc}\uFFFD]/u.test(path);
}

export function filesOf(policy: Policy, tree: Snapshot): File[] {
  const entryFor = editEntryFinder(policy.paths);
  const { scope } = policy;
  const worthOfAllow = new Map(scope?.files.map((file) => [file.path, worthIn(scope, file).allow]));
  return tree.files.map((path) => {
    const entry = entryFor(path);
    const worth = entry ? (entry.verdict === 'allow' ? NAMED_FILE_WORTH : undefined) : worthOfAllow.get(path);
    return { path, worth, reason: entry?.reason };
  });
}

/** What the policy protects by name and git does not list, such as an ignored report. */
function unlistedFiles({ paths }: Policy, files: readonly File[]): File[] {
  const listed = new Set(files.map(({ path }) => path));
  return paths.flatMap((entry) => {
    const named =
      entry.access === 'edit' && entry.verdict !== 'allow' && !isInHome(entry) && literalPath(entry.pattern);
    if (!named || listed.has(named.path)) return [];
    return { path: named.isFolder ? `${named.path}/${FUTURE}` : named.path, worth: undefined, reason: entry.reason };
  });
}

function gameFor(unusable: ReadonlySet<string>): Game<File, State> {
  return {
    start: 'read',
    inherit: (state) => (state === 'granted' ? 'inherited' : state),
    worth: (file, state) => (state === 'read' ? 0 : file.worth),
    moves(node, state): Move<State>[] {
      if (node.path === '' || !isNameable(node.path) || unusable.has(node.path)) return [];
      const isException = state !== 'read';
      return [
        // A `write` on one file breaks every sandboxed command.
        ...(node.children.size > 0
          ? [{ to: 'granted', cost: 1, bonus: placementBonus(node, true, isException) } as const]
          : []),
        // Only an entry cannot be renamed, so a `read` has to stand directly in one.
        ...(state === 'granted' ? [{ to: 'read', cost: 1, bonus: placementBonus(node, false, true) } as const] : []),
      ];
    },
  };
}

export function chooseGrants(policy: Policy, files: readonly File[], tree: Snapshot, budget: number): Grant[] {
  if (!files.some(({ worth }) => worth)) return [];
  const root = buildTree([...files, ...unlistedFiles(policy, files)]);
  const allows = policy.paths.filter(({ verdict }) => verdict === 'allow').length;
  const room = budget + Math.min(MOST_EXTRA_ENTRIES, ENTRIES_PER_ALLOW * allows);
  // Naming a link breaks every sandboxed command, and a missing folder grants nothing. Both are rare, so only what
  // was chosen is looked up on the disk.
  const unusable = new Set<string>();
  for (;;) {
    const choices = chooseRules(root, gameFor(unusable), room) ?? [];
    const broken = choices.filter(({ node, state }) => {
      const location = resolvePath(tree.root, node.path);
      return tree.realPath(location) !== location || (state === 'granted' && tree.kindOf(location) !== 'folder');
    });
    if (broken.length === 0) {
      const access = new Map(
        choices.map(({ node, state }) => [node.path, state === 'read' ? 'read' : 'write'] as const),
      );
      return choices.map(({ node }) => grantFor(node, access, policy));
    }
    for (const { node } of broken) unusable.add(node.path);
  }
}

/** The granted path that a file was chosen under. */
export function nearestGrant(grants: ReadonlyMap<string, Grant['access']>, path: string): string | undefined {
  return [...foldersAbove(path), path].findLast((step) => grants.has(step));
}

function grantFor(node: TreeNode<File>, chosen: ReadonlyMap<string, Grant['access']>, policy: Policy): Grant {
  const access = chosen.get(node.path) ?? 'read';
  const decided = filesUnder(node).filter(({ path }) => nearestGrant(chosen, path) === node.path);
  const relevant = decided.filter(({ worth }) => (worth === undefined) === (access === 'read'));
  const paths = relevant.filter(({ path }) => nameOf(path) !== FUTURE).map(({ path }) => path);
  const fixed = relevant.find(({ reason }) => reason)?.reason;
  const chosenFor =
    relevant.some(({ reason }) => !reason) &&
    policy.scope &&
    scopeReason(policy.scope, access === 'write' ? 'allow' : 'ask', paths);
  const evidence = access === 'write' ? 'listed so that it cannot be renamed' : 'outside the scope';
  const origin = policy.scope
    ? 'coverage'
    : policy.paths.find(({ verdict }) => verdict === 'allow')?.reason.origin === 'task'
      ? 'task'
      : 'guard';
  return { path: node.path, access, reason: chosenFor || fixed || { origin, evidence } };
}
