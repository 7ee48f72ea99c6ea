import { changedFiles } from '../repo/changed-files.ts';
import { withoutIgnored } from '../repo/shared-files.ts';
import { workingTree } from '../repo/working-tree.ts';
import { verdictChanges } from '../review/changes.ts';
import { policyChanges } from '../review/policy-changes.ts';
import { type Strays, strays } from '../review/strays.ts';
import { type Change, EFFECTS, type Effect } from '../review/types.ts';
import { withoutSecrets } from './mask.ts';
import { openSides, type RefOptions, type Sides } from './sides.ts';
import { type CommonOptions, openWorkspace } from './workspace.ts';

export type { Hold, Stray } from '../review/strays.ts';
export type { Cause, Change, Effect } from '../review/types.ts';

export interface DiffOptions extends CommonOptions, RefOptions {}

export interface DiffResult extends Strays {
  readonly version: 1;
  /** The commit is where the head left the ref. */
  readonly base: { readonly ref: string; readonly commit: string };
  /** Null for the working tree. */
  readonly head: { readonly commit: string | null };
  readonly summary: {
    readonly widens: number;
    readonly mayWiden: number;
    readonly narrows: number;
    readonly changedFiles: number;
    readonly outOfScope: number;
  };
  /** Widenings first. */
  readonly changes: readonly Change[];
  readonly notes: readonly string[];
}

export async function diffOfSides({ base, head }: Sides, notes: string[]): Promise<DiffResult> {
  const [verdicts, policy, changed] = await Promise.all([
    verdictChanges(base, head),
    policyChanges(base, head),
    changedFiles(base.snapshot.root, base.commit, head.commit),
  ]);
  const changes = [...policy, ...verdicts].sort((a, b) => EFFECTS.indexOf(a.effect) - EFFECTS.indexOf(b.effect));
  const files = await strays(base, head, changed, notes);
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
    notes: [...new Set(notes)],
  });
}

export async function diff(options: DiffOptions = {}): Promise<DiffResult> {
  const workspace = await openWorkspace(options, async (root) => withoutIgnored(await workingTree(root)));
  const notes: string[] = [];
  return diffOfSides(await openSides(workspace, options, notes), notes);
}
