// `perms diff`: what a change lets the agents do. Commits are read from git, with no checkout.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { isSettingsPath } from '../../agents/index.ts';
import { withoutSecrets } from '../../catalog/credentials.ts';
import type { ChangedFile, CommonOptions, DiffOptions, DiffResult, Effect, RefOptions } from '../../model/api.d.ts';
import { LOCAL_CONFIG_FILE } from '../../project/config.ts';
import { changedFiles, mergeBase, requireCommit, withUntracked } from '../../repo/refs.ts';
import { commitTree } from '../../repo/stored-tree.ts';
import { withoutIgnored, workingTree } from '../../repo/working-tree.ts';
import { verdictChanges } from '../../review/changes.ts';
import { policyChanges } from '../../review/policy-changes.ts';
import { EFFECTS, type Side, sideOf } from '../../review/side.ts';
import { checkChangedFiles } from '../../review/strays.ts';
import { PermsError } from '../../util/errors.ts';
import { findFolders, type Workspace, workspaceAt } from '../shared/workspace.ts';

/** The two states of a repository that `diff` and `report` compare. */
interface Sides {
  readonly base: Side & { readonly ref: string; readonly commit: string };
  /** Without a commit, it is the working tree. */
  readonly head: Side & { readonly commit: string | undefined };
  readonly changed: readonly ChangedFile[];
  /** With the head's files. */
  readonly workspace: Workspace;
}

export async function openSides(options: CommonOptions & RefOptions): Promise<Sides> {
  const folders = await findFolders(options);
  const { root } = folders;
  // Git walks the working tree while the refs are resolved. A failure of the walk is reported below, after theirs.
  const working = options.head === undefined ? workingTree(root, isSettingsPath) : undefined;
  working?.catch(() => {});
  const tip = await requireCommit(root, options.head ?? 'HEAD');
  const commit = options.head === undefined ? undefined : tip;
  const base = await mergeBase(root, options.base, tip);
  const [baseTree, headTree, tracked] = await Promise.all([
    commitTree(root, base.commit, isSettingsPath),
    working ?? commitTree(root, tip, isSettingsPath),
    changedFiles(root, base.commit, commit),
  ]);
  const isWorkingTree = 'untracked' in headTree;
  const workspace = workspaceAt(folders, isWorkingTree ? withoutIgnored(headTree) : headTree);
  const changed = withUntracked(tracked, isWorkingTree ? headTree.untracked : []);
  const paths = new Set(changed.flatMap(({ path, oldPath = path }) => [path, oldPath]));
  const moves = changed.flatMap(({ path, oldPath }) => (oldPath === undefined ? [] : { from: oldPath, to: path }));
  const possibleLinks = new Set([...baseTree.links, ...paths]);
  return {
    base: { ...(await sideOf(baseTree, workspace.context)), ref: base.ref, commit: base.commit },
    head: { ...(await sideOf(workspace.snapshot, workspace.context)), commit, changed: paths, possibleLinks, moves },
    changed,
    workspace,
  };
}

export async function diffOfSides(
  { base, head, changed }: Sides,
  onProgress?: (text: string) => void,
  scope: readonly string[] = [],
): Promise<DiffResult> {
  onProgress?.('Comparing the rules');
  const [verdicts, policy] = await Promise.all([verdictChanges(base, head), policyChanges(base, head)]);
  const changes = [...policy, ...verdicts].sort((a, b) => EFFECTS.indexOf(a.effect) - EFFECTS.indexOf(b.effect));
  onProgress?.('Judging the changed files');
  const { notes, ...files } = await checkChangedFiles(base, head, changed, scope);
  const total = (wanted: Effect): number => changes.filter(({ effect }) => effect === wanted).length;
  return withoutSecrets({
    version: 1,
    base: { ref: base.ref, commit: base.commit },
    head: { commit: head.commit ?? null },
    summary: {
      widens: total('widens'),
      mayWiden: total('may-widen'),
      narrows: total('narrows'),
      changedFiles: changed.length,
      outOfScope: files.outOfScope.length,
    },
    changes,
    ...files,
    notes: [...new Set([...base.notes, ...head.notes, ...notes])],
  });
}

export async function diff(options: DiffOptions = {}): Promise<DiffResult> {
  const sides = await openSides(options);
  const scope = (options.scope ?? []).flatMap((names) => names.split(',')).map((name) => name.trim());
  if (scope.includes(''))
    throw new PermsError('--scope takes the name of a feature', '`perms init --by-feature` lists them');
  const result = await diffOfSides(sides, options.onProgress, scope);
  if (scope.length > 0 || !existsSync(join(sides.head.snapshot.root, LOCAL_CONFIG_FILE))) return result;
  const note = `Your own scope in ${LOCAL_CONFIG_FILE} is not used here. \`--scope FEATURE\` checks the change against a feature.`;
  return { ...result, notes: [...result.notes, note] };
}
