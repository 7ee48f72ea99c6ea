// The two states of a repository that `diff` and `report` compare. Neither needs a checkout.
import type { RefOptions } from '../core/api.d.ts';
import { PermsError } from '../core/errors.ts';
import type { Snapshot } from '../core/snapshot.ts';
import { readLock } from '../project/lock.ts';
import { mergeBase, requireCommit } from '../repo/refs.ts';
import { commitTree } from '../repo/stored-tree.ts';
import type { Side } from '../review/types.ts';
import type { Workspace } from './workspace.ts';

export interface Sides {
  readonly base: Side & { readonly ref: string; readonly commit: string };
  /** Without a commit, it is the working tree. */
  readonly head: Side & { readonly commit: string | undefined };
}

export async function sideOf({ context }: Workspace, snapshot: Snapshot, notes: string[]): Promise<Side> {
  // A broken lock costs only the evidence, and must not hide the change from its reviewer.
  const lock = await readLock(snapshot).catch((error: unknown) => {
    if (!(error instanceof PermsError)) throw error;
    notes.push(`${error.message}. Its rules count as a person's.`);
    return undefined;
  });
  return { snapshot, lock, context: { ...context, disk: snapshot } };
}

export async function openSides(workspace: Workspace, options: RefOptions, notes: string[]): Promise<Sides> {
  const { root } = workspace.snapshot;
  const tip = await requireCommit(root, options.head ?? 'HEAD');
  const { ref, commit } = await mergeBase(root, options.base, tip);
  const [before, after] = await Promise.all([
    commitTree(root, commit),
    options.head === undefined ? workspace.snapshot : commitTree(root, tip),
  ]);
  return {
    base: { ...(await sideOf(workspace, before, notes)), ref, commit },
    head: { ...(await sideOf(workspace, after, notes)), commit: options.head === undefined ? undefined : tip },
  };
}
