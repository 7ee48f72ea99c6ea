// Chooses the folders that Codex may write, and the `read` rules inside them, within a budget. Codex can grant only a
// whole folder, so allowing one file takes a `write` on its folder and a `read` on each of its neighbours.

import type { Loss, Target } from '../../../model/agent.ts';
import { IGNORED_EVIDENCE, ignoredPatterns } from '../../../model/entry.ts';
import type { Policy, Reason } from '../../../model/policy.ts';
import type { Snapshot } from '../../../model/snapshot.ts';
import { buildTree, filesUnder, type TreeNode } from '../../../patterns/file-tree.ts';
import { literalPath, patternMatcher } from '../../../patterns/path-pattern.ts';
import { chooseRules, type Move, type PlacementProblem, placementBonus } from '../../../patterns/tree-chooser.ts';
import { editEntryFinder, isInHome } from '../../../policy/lookup.ts';
import { isInFeatures, scopedFile, scopeReason, worthIn } from '../../../policy/scope.ts';
import { foldersAbove, nameOf, parentOf, resolvePath } from '../../../util/paths.ts';
import { count, sample } from '../../../util/words.ts';
import { isLinked } from '../../shared/compile.ts';
import type { CodexSettings } from '../settings/index.ts';

/** `granted` is directly inside a `write` folder. `inherited` is deeper, where a script can rename a folder. */
type State = 'read' | 'granted' | 'inherited';

interface File {
  readonly path: string;
  /** Its score in `chooseRules` if it is writable. Undefined where the policy does not allow that. */
  readonly worth: number | undefined;
  /** The reason of the policy's entry for it. Undefined where the scope decides. */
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
/** Extra budget for each path that the policy allows by name, since its neighbours need rules too. */
const ENTRIES_PER_ALLOW = 12;
const MOST_EXTRA_ENTRIES = 200;
/** The most that prose may take of the budget. */
const PROSE_SHARE = 1 / 6;

/** Codex has no escapes, so a rule cannot name a path that has glob characters. */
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

function problemFor(unusable: ReadonlySet<string>): PlacementProblem<File, State> {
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
        // A script could rename a folder that no rule names, so a `read` has to be directly inside a `write`.
        ...(state === 'granted' ? [{ to: 'read', cost: 1, bonus: placementBonus(node, false, true) } as const] : []),
      ];
    },
  };
}

/** The folders that are there for docs or translations. */
function proseFolders({ scope }: Policy): string[] {
  return [...new Set(scope?.prose.flatMap(({ folder }) => folder ?? []))].filter(
    (folder) => scope && isInFeatures(scope, folder, true),
  );
}

/**
 * Prose is granted apart from code, and only in its own folders, where all else stays read-only. Otherwise a README
 * would earn a grant on the settings and templates beside it.
 */
export function chooseGrants(
  policy: Policy,
  files: readonly File[],
  tree: Snapshot,
  budget: number,
  start = '',
): Grant[] {
  const aboveStart = foldersAbove(start);
  const prose = new Set(policy.scope?.prose.flatMap((group) => group.files));
  const all = [...files, ...unlistedFiles(policy, files)];
  const allows = policy.paths.filter(({ verdict }) => verdict === 'allow').length;
  const room = budget + Math.min(MOST_EXTRA_ENTRIES, ENTRIES_PER_ALLOW * allows);

  const folders = new Set(proseFolders(policy));
  const folderOf = (path: string): string | undefined => foldersAbove(path).find((folder) => folders.has(folder));
  const inFolders = all
    .filter(({ path }) => folderOf(path))
    .map((file) => (prose.has(file.path) || file.worth ? file : { ...file, worth: undefined }));
  const above = [...folders].flatMap(foldersAbove).filter((folder) => !folderOf(`${folder}/`));
  const forProse = bestGrants(policy, inFolders, tree, Math.floor(budget * PROSE_SHARE), [...above, ...aboveStart]);

  const code = all.map((file) => (prose.has(file.path) && file.worth ? { ...file, worth: 0 } : file));
  const forCode = bestGrants(policy, code, tree, room - forProse.length, aboveStart);
  // A folder that the grants for code already decide is left to them.
  const access = new Map(forCode.map((grant) => [grant.path, grant.access]));
  const taken = new Set([
    ...forCode.map(({ path, access }) => folderOf(access === 'write' ? `${path}/` : path)),
    ...[...folders].filter(
      (folder) => access.has(folder) || access.get(nearestGrant(access, folder) ?? '') === 'write',
    ),
  ]);
  return [...forCode, ...forProse.filter(({ path }) => !taken.has(folderOf(`${path}/`)))];
}

/** No rule is put on the `barred` folders. */
function bestGrants(
  policy: Policy,
  files: readonly File[],
  tree: Snapshot,
  room: number,
  barred: readonly string[],
): Grant[] {
  if (!files.some(({ worth }) => worth)) return [];
  const root = buildTree(files);
  // Naming a link breaks every sandboxed command, and a missing folder grants nothing. Both are rare, so only what
  // was chosen is looked up on the disk.
  const unusable = new Set(barred);
  for (;;) {
    const choices = chooseRules(root, problemFor(unusable), room) ?? [];
    const broken = choices.filter(
      ({ node: { path }, state }) =>
        isLinked(tree, path) || (state === 'granted' && tree.kindOf(resolvePath(tree.root, path)) !== 'folder'),
    );
    if (broken.length === 0) {
      const access = new Map(
        choices.map(({ node, state }) => [node.path, state === 'read' ? 'read' : 'write'] as const),
      );
      return choices.map(({ node }) => grantFor(node, access, policy));
    }
    for (const { node } of broken) unusable.add(node.path);
  }
}

/** The nearest path at or above this one that has a grant. */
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
  const isProse =
    access === 'write' &&
    paths.length > 0 &&
    paths.every((path) => policy.scope && scopedFile(policy.scope, path)?.grade === 'prose');
  if (isProse && !fixed) return { path: node.path, access, reason: { origin: 'coverage', evidence: 'prose' } };
  const evidence = access === 'write' ? 'listed so that it cannot be renamed' : 'outside the scope';
  const origin = policy.scope
    ? 'coverage'
    : policy.paths.find(({ verdict }) => verdict === 'allow')?.reason.origin === 'task'
      ? 'task'
      : 'guard';
  return { path: node.path, access, reason: chosenFor || fixed || { origin, evidence } };
}

/** Keeps ignored files read-only where they lie beside a feature's files, whose folder has been granted. */
export function ignoredNeighbours(
  policy: Policy,
  { tree, previous }: Target<CodexSettings>,
  grants: readonly Grant[],
): Grant[] {
  if (policy.scope) return [];
  const entryFor = editEntryFinder(policy.paths);
  const access = new Map(grants.map((grant) => [grant.path, grant.access]));
  const ignored = ignoredPatterns(policy.ignored, previous).flatMap((pattern) => literalPath(pattern)?.path ?? []);

  // A path that the policy names is allowed, or already has a rule of its own.
  return [...new Set(ignored)]
    .filter((path) => access.get(parentOf(path)) === 'write' && !access.has(path))
    .filter((path) => isNameable(path) && !isLinked(tree, path) && !entryFor(`${path}/x`))
    .map((path) => ({ path, access: 'read', reason: { origin: 'task', evidence: IGNORED_EVIDENCE.outOfScope } }));
}

/** Each way in which these grants differ from the policy. */
export function grantLosses(policy: Policy, files: readonly File[], grants: readonly Grant[]): Loss[] {
  const access = new Map(grants.map((grant) => [grant.path, grant.access]));
  const isWritable = (path: string): boolean => access.get(nearestGrant(access, path) ?? '') === 'write';
  const entryFor = editEntryFinder(policy.paths);
  const asking = files.filter(({ path, worth }) => worth && !isWritable(path)).map(({ path }) => path);
  const denied = files.filter(({ path }) => entryFor(path)?.verdict === 'deny').map(({ path }) => path);
  const folders = grants.filter((grant) => grant.access === 'write').map(({ path }) => path);
  // A mixed folder has files that stay read-only, so the policy does not allow a new file there.
  const mixed = folders.filter((folder) =>
    grants.some(({ path, access }) => access === 'read' && path.startsWith(`${folder}/`)),
  );
  const overlapsGrant = (pattern: string): boolean => {
    const isLiteralStart = patternMatcher(pattern.replace(/\/[^/]*\*.*$/, ''));
    return folders.some(
      (folder) => pattern.startsWith('*') || isLiteralStart(folder) || pattern.startsWith(`${folder}/`),
    );
  };
  const unenforced = policy.paths
    .filter((entry) => entry.access === 'edit' && entry.verdict !== 'allow')
    .map(({ pattern }) => pattern)
    .filter((pattern) => pattern.replace(/\/\*\*$/, '').includes('*') && overlapsGrant(pattern));
  const stillAsk = `${count(asking.length, 'file')} that the policy would allow still ask${asking.length === 1 ? 's' : ''}`;
  const losses: Loss[] = [
    { message: `It grants only folders, within a budget, so ${stillAsk}`, paths: asking, brief: false },
    {
      message: 'A grant on a mixed folder also lets in any new file there',
      paths: mixed,
      brief: `Any new file is open in ${count(mixed.length, 'mixed folder')}`,
    },
    {
      message: 'A grant on a folder of prose lets in a new file of any kind, even a script or instructions',
      paths: proseFolders(policy).filter((folder) => access.get(folder) === 'write'),
    },
    {
      message: 'It has no globs for writing, so inside a grant these protect only the present files',
      paths: unenforced,
      brief: `New files get past ${sample(unenforced, 1)}`,
    },
  ];
  const found = losses.filter(({ paths }) => paths.length > 0);
  const message = 'It cannot refuse an edit, so a patch to a denied file asks (a script is stopped)';
  return denied.length > 0
    ? [{ message, paths: [], brief: 'A denied edit only asks', isClosedByHook: true }, ...found]
    : found;
}
