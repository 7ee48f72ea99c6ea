// The two states of a repository that `diff` and `report` compare. Neither needs a checkout.
import { AGENTS, isSettingsPath } from '../../agents/index.ts';
import type { ChangedFile, CommonOptions, RefOptions } from '../../model/api.d.ts';
import type { Snapshot } from '../../model/snapshot.ts';
import { readLock } from '../../project/lock.ts';
import { changedFiles, mergeBase, requireCommit, withUntracked } from '../../repo/refs.ts';
import { commitTree, type StoredTree } from '../../repo/stored-tree.ts';
import { withoutIgnored, workingTree } from '../../repo/working-tree.ts';
import type { Side } from '../../review/types.ts';
import { PermsError } from '../../util/errors.ts';
import { findPlace, type Workspace, workspaceAt } from './workspace.ts';

export interface Sides {
  readonly base: Side & { readonly ref: string; readonly commit: string };
  /** Without a commit, it is the working tree. */
  readonly head: Side & { readonly commit: string | undefined };
  readonly changed: readonly ChangedFile[];
  /** With the head's files. */
  readonly workspace: Workspace;
}

export async function sideOf({ context }: Workspace, snapshot: Snapshot, notes: string[]): Promise<Side> {
  // A broken lock costs only the evidence, and must not hide the change from its reviewer.
  const lock = await readLock(snapshot, AGENTS).catch((error: unknown) => {
    if (!(error instanceof PermsError)) throw error;
    notes.push(`${error.message}. Its rules count as a person's.`);
    return undefined;
  });
  return { snapshot, lock, context: { ...context, disk: snapshot } };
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

export async function openSides(options: CommonOptions & RefOptions, notes: string[]): Promise<Sides> {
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
    base: { ...(await sideOf(workspace, base.snapshot, notes)), ref: base.ref, commit: base.commit },
    head: { ...(await sideOf(workspace, head.snapshot, notes)), commit, changed: paths, possibleLinks },
    changed,
    workspace,
  };
}
