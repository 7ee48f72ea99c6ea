import type { DiffOptions, DiffResult } from '../../model/api.d.ts';
import { verdictChanges } from '../../review/changes.ts';
import { policyChanges } from '../../review/policy-changes.ts';
import { strays } from '../../review/strays.ts';
import { EFFECTS, type Effect } from '../../review/types.ts';
import { withoutSecrets } from '../shared/mask.ts';
import { openSides, type Sides } from '../shared/sides.ts';

export type { Effect } from '../../review/types.ts';

export async function diffOfSides(
  { base, head, changed }: Sides,
  notes: string[],
  onProgress?: DiffOptions['onProgress'],
): Promise<DiffResult> {
  onProgress?.('Comparing the rules');
  const [verdicts, policy] = await Promise.all([verdictChanges(base, head), policyChanges(base, head)]);
  const changes = [...policy, ...verdicts].sort((a, b) => EFFECTS.indexOf(a.effect) - EFFECTS.indexOf(b.effect));
  onProgress?.('Judging the changed files');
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
  const notes: string[] = [];
  return diffOfSides(await openSides(options, notes), notes, options.onProgress);
}
