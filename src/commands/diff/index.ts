// `perms diff`: what a change lets the agents do. Commits are read from git, with no checkout.

import { isSettingsPath } from '../../agents/index.ts';
import type { ChangedFile, CommonOptions, DiffOptions, DiffResult, Effect, RefOptions } from '../../model/api.d.ts';
import type { Snapshot } from '../../model/snapshot.ts';
import { changedFiles, mergeBase, requireCommit, withUntracked } from '../../repo/refs.ts';
import { commitTree, type StoredTree } from '../../repo/stored-tree.ts';
import { withoutIgnored, workingTree } from '../../repo/working-tree.ts';
import { verdictChanges } from '../../review/changes.ts';
import { policyChanges } from '../../review/policy-changes.ts';
import { EFFECTS, type Side, sideOf } from '../../review/side.ts';
import { checkChangedFiles } from '../../review/strays.ts';
import { withoutSecrets } from '../shared/mask.ts';
import { findPlace, type Workspace, workspaceAt } from '../shared/workspace.ts';

/** The two states of a repository that `diff` and `report` compare. */
export interface Sides {
  readonly base: Side & { readonly ref: string; readonly commit: string };
  /** Without a commit, it is the working tree. */
  readonly head: Side & { readonly commit: string | undefined };
  readonly changed: readonly ChangedFile[];
  /** With the head's files. */
  readonly workspace: Workspace;
}

async function openHead(
  root: string,
  commit: string | undefined,
): Promise<{ snapshot: Snapshot; untracked: readonly string[] }> {
  if (commit !== undefined) return { snapshot: await commitTree(root, commit, isSettingsPath), untracked: [] };
  const tree = await workingTree(root, isSettingsPath);
  return { snapshot: withoutIgnored(tree), untracked: tree.untracked };
}

async function openBase(
  root: string,
  base: string | undefined,
  tip: string,
  head: string | undefined,
): Promise<{ ref: string; commit: string; snapshot: StoredTree; changed: ChangedFile[] }> {
  const { ref, commit } = await mergeBase(root, base, tip);
  const [snapshot, changed] = await Promise.all([
    commitTree(root, commit, isSettingsPath),
    changedFiles(root, commit, head),
  ]);
  return { ref, commit, snapshot, changed };
}

export async function openSides(options: CommonOptions & RefOptions): Promise<Sides> {
  const place = await findPlace(options);
  const tip = await requireCommit(place.root, options.head ?? 'HEAD');
  const commit = options.head === undefined ? undefined : tip;
  const [head, base] = await Promise.all([
    openHead(place.root, commit),
    openBase(place.root, options.base, tip, commit),
  ]);
  const workspace = workspaceAt(place, head.snapshot);
  const changed = withUntracked(base.changed, head.untracked);
  const paths = new Set(changed.flatMap(({ path, oldPath = path }) => [path, oldPath]));
  const possibleLinks = new Set([...base.snapshot.links, ...paths]);
  return {
    base: { ...(await sideOf(base.snapshot, workspace.context)), ref: base.ref, commit: base.commit },
    head: { ...(await sideOf(head.snapshot, workspace.context)), commit, changed: paths, possibleLinks },
    changed,
    workspace,
  };
}

export async function diffOfSides(
  { base, head, changed }: Sides,
  onProgress?: DiffOptions['onProgress'],
): Promise<DiffResult> {
  onProgress?.('Comparing the rules');
  const [verdicts, policy] = await Promise.all([verdictChanges(base, head), policyChanges(base, head)]);
  const changes = [...policy, ...verdicts].sort((a, b) => EFFECTS.indexOf(a.effect) - EFFECTS.indexOf(b.effect));
  onProgress?.('Judging the changed files');
  const { notes, ...files } = await checkChangedFiles(base, head, changed);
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
  return diffOfSides(await openSides(options), options.onProgress);
}
