// Ask rules on everything outside the scope. An edit that no rule matches asks only in the default mode, but one that
// an ask rule matches asks in acceptEdits and auto, and even with bypassPermissions.

import type { Loss } from '../../../model/agent.ts';
import { type Entry, IGNORED_EVIDENCE, ignoredPatterns } from '../../../model/entry.ts';
import type { PathEntry, PathPattern, Policy } from '../../../model/policy.ts';
import { buildTree, filesUnder, nodePattern, type TreeNode } from '../../../patterns/file-tree.ts';
import { escapePattern, literalPath, patternMatcher } from '../../../patterns/path-pattern.ts';
import { foldCase } from '../../../patterns/wildcard.ts';
import { editEntryFinder, isInHome } from '../../../policy/lookup.ts';
import { ANY_FILE } from '../../../policy/scope.ts';
import { groupBy } from '../../../util/collections.ts';
import { joinPath, nameOf, parentOf } from '../../../util/paths.ts';
import { count } from '../../../util/words.ts';
import { lossOn } from '../../shared/compile.ts';
import { spellPattern } from '../settings/gitignore.ts';

const OUTSIDE = 'outside the scope';
/** The first run creates these, and `--local` makes git ignore them. Neither may change the next run's rules. */
const OWN_FOLDER = /^\.(claude|perms)\/$/;
/** A glob such as `do*` is hard to review, so it must replace more rules than one such as `*.md`. */
const LEAST_FOR_PREFIX = 3;
const MOST_COUNTED = 500;

interface File {
  readonly path: string;
  readonly status: 'allowed' | 'open' | 'restricted';
}

type Node = TreeNode<File>;

function contains(node: Node, status: File['status']): boolean {
  return filesUnder(node).some((file) => file.status === status);
}

function nameIn(node: Node): string {
  return foldCase(nameOf(node.path));
}

function extensionGlob(node: Node, inScope: readonly string[]): string | undefined {
  const extension = node.children.size === 0 ? /(?<=.)\.[a-z\d]+$/.exec(nameIn(node))?.[0] : undefined;
  return extension && !inScope.some((name) => name.endsWith(extension)) ? `*${extension}` : undefined;
}

/** A glob for the shortest start of the name that no sibling in the scope has: `do*` for `docs` beside `db`. */
function prefixGlob(node: Node, inScope: readonly string[]): string | undefined {
  const plain = /^[\w.-]*/.exec(nameIn(node))?.[0] ?? '';
  for (let length = 1; length <= plain.length; length++) {
    if (!inScope.some((name) => name.startsWith(plain.slice(0, length)))) return `${plain.slice(0, length)}*`;
  }
  return undefined;
}

/** Patterns for the siblings of the scope in one folder. A glob also covers the next file of its kind. */
function siblingPatterns(folder: string, open: readonly Node[], inScope: readonly string[]): PathPattern[] {
  const patterns: PathPattern[] = [];
  let rest = open;
  for (const [globOf, least] of [
    [extensionGlob, 2],
    [prefixGlob, LEAST_FOR_PREFIX],
  ] as const) {
    rest = [...groupBy(rest, (node) => globOf(node, inScope))].flatMap(([glob, nodes]) => {
      if (glob === undefined || nodes.length < least) return nodes;
      patterns.push(joinPath(escapePattern(folder), glob));
      return [];
    });
  }
  return [...patterns, ...rest.map(nodePattern)];
}

/** The folders that contain part of the scope and are not allowed whole, so their other children each need a rule. */
function mixedFolders(node: Node, isGranted: (folder: string) => boolean): Node[] {
  if (isGranted(node.path)) return [];
  const inner = [...node.children.values()].filter((child) => child.children.size > 0 && contains(child, 'allowed'));
  return [node, ...inner.flatMap((child) => mixedFolders(child, isGranted))];
}

function askEntry(pattern: PathPattern, evidence: string): PathEntry {
  return { access: 'edit', verdict: 'ask', pattern, reason: { origin: 'unattended', evidence } };
}

function askOutsideScope(
  given: readonly PathEntry[],
  paths: readonly string[],
  ignored: readonly string[],
  previous: readonly Entry[],
): { entries: PathEntry[]; losses: Loss[] } {
  const entryFor = editEntryFinder(given);
  const inside = (pattern: PathPattern): string =>
    (literalPath(pattern)?.path ?? pattern) + (pattern.endsWith('/**') ? `/${ANY_FILE}` : '');
  // A path that the policy allows must not be caught either, even if it does not exist yet.
  const future = given
    .filter((entry) => entry.verdict === 'allow' && !isInHome(entry) && literalPath(entry.pattern))
    .map(({ pattern }) => inside(pattern));
  const files = [...paths, ...future].map((path): File => {
    const verdict = entryFor(path)?.verdict;
    return { path, status: verdict === 'allow' ? 'allowed' : verdict ? 'restricted' : 'open' };
  });
  const onNewFile = (folder: string): PathEntry | undefined => entryFor(joinPath(folder, ANY_FILE));
  const folders = mixedFolders(buildTree(files, foldCase), (folder) => onNewFile(folder)?.verdict === 'allow');
  // A folder whose files are denied one by one is still open to a new file.
  const isOpen = (node: Node): boolean =>
    contains(node, 'open') || (node.children.size > 0 && !OWN_FOLDER.test(`${node.path}/`) && !onNewFile(node.path));
  const listed = folders.flatMap(({ path, children }) => {
    const byScope = groupBy(children.values(), (child) => contains(child, 'allowed'));
    const open = (byScope.get(false) ?? []).filter(isOpen);
    return siblingPatterns(path, open, (byScope.get(true) ?? []).map(nameIn)).map((pattern) =>
      askEntry(pattern, OUTSIDE),
    );
  });

  const theirs = ignoredPatterns(
    ignored.filter((path) => !OWN_FOLDER.test(path)),
    previous,
  );
  const decidedFor = editEntryFinder(theirs.length > 0 ? [...given, ...listed] : []);
  const open = theirs.filter((pattern) => !decidedFor(inside(pattern)));
  // An ask on an ignored folder would override an allow inside it.
  const mixed = open.filter((pattern) => future.some(patternMatcher(pattern)));
  const unlisted = open
    .filter((pattern) => !mixed.includes(pattern))
    .map((pattern) => askEntry(pattern, IGNORED_EVIDENCE.outOfScope));
  const shared = folders.map(({ path }) => path).filter(Boolean);
  const message = `Where prompts are skipped, no rule can stop a new top-level file or folder${shared.length > 0 ? ', or a new one directly in a folder that holds part of the scope' : ''}`;
  const partlyOpen = 'These hold something allowed, so the rest of them stays open where prompts are skipped';
  return { entries: [...listed, ...unlisted], losses: [{ message, paths: shared }, ...lossOn(mixed, partlyOpen)] };
}

/** Whether more than `most` folders have both an allowed file and an open one, and so need a rule each. */
function hasMoreMixedFolders(given: readonly PathEntry[], paths: readonly string[], most: number): boolean {
  const entryFor = editEntryFinder(given);
  const [allowed, open, mixed] = [new Set<string>(), new Set<string>(), new Set<string>()];
  return paths.some((path) => {
    const [verdict, folder] = [entryFor(path)?.verdict, parentOf(path)];
    if (verdict === undefined || verdict === 'allow') (verdict ? allowed : open).add(folder);
    return allowed.has(folder) && open.has(folder) && mixed.add(folder).size > most;
  });
}

/**
 * Makes an edit outside the scope ask: by ask rules where they fit the budget, and otherwise by the starting mode.
 * A project's mode overrides each person's own, so it is the second choice. `given` has the scope's own entries.
 */
export function holdScope(
  { isScoped, isUnattended, ignored }: Policy,
  given: readonly PathEntry[],
  paths: readonly string[],
  previous: readonly Entry[],
  budget: number,
): { entries: PathEntry[]; losses: Loss[]; setsMode: boolean } {
  if (isUnattended) return { ...askOutsideScope(given, paths, ignored, previous), setsMode: isScoped };
  if (!isScoped) return { entries: [], losses: [], setsMode: false };
  const overBudget = (amount: string): ReturnType<typeof holdScope> => {
    const message = `Holding the scope in every mode takes ${amount}, which is over the budget`;
    return { entries: [], losses: [{ message, paths: [] }], setsMode: true };
  };
  // In a large repository, working out every rule only to count them would take a second.
  if (hasMoreMixedFolders(given, paths, MOST_COUNTED + budget))
    return overBudget(`over ${count(MOST_COUNTED, 'more ask rule')}`);
  // What git ignores differs from one machine to the next, and must not decide whether the team's mode is set.
  const asks = askOutsideScope(given, paths, [], []);
  const spent = given.filter(({ reason }) => reason.origin === 'coverage' || reason.origin === 'task').length;
  // An odd name is written with a wildcard, and that ask could catch a file of the scope.
  if (asks.entries.some(({ pattern }) => !spellPattern(pattern).isExact))
    return { entries: [], losses: [], setsMode: true };
  // The summary's line on modes already says that some new files stay open.
  const losses = asks.losses.map((loss): Loss => ({ ...loss, brief: false }));
  if (spent + asks.entries.length <= budget) return { entries: asks.entries, losses, setsMode: false };
  return overBudget(count(asks.entries.length, 'more ask rule'));
}
