import { fileKinds } from '../facts/file-kind.ts';
import type { PathEntry } from '../model/policy.ts';
import type { Snapshot } from '../model/snapshot.ts';
import type { LockedCoverage } from '../project/lock.ts';
import { cachedFor, lowerBound } from '../util/collections.ts';
import { type Grade, gradeOf, type Thresholds } from './grades.ts';
import { editEntryFinder } from './lookup.ts';

/** Where one file stands before any rule is chosen for it. */
export interface Standing {
  readonly path: string;
  /** `other` is not code, or has no line to run. */
  readonly grade: Grade | 'unmeasured' | 'test' | 'other';
  /** Generated and vendored code earns no rule. */
  readonly isWritten: boolean;
  readonly covered: number;
  readonly total: number;
  /** The baseline entry or pin that has decided it already. */
  readonly fixed: PathEntry | undefined;
}

/** Standings are sorted by path, as a snapshot's files are. */
export function standingOf(standings: readonly Standing[], path: string): Standing | undefined {
  const standing = standings[lowerBound(pathsOf(standings), path)];
  return standing?.path === path ? standing : undefined;
}

const pathsOf = cachedFor((standings: readonly Standing[]) => standings.map(({ path }) => path));

export async function standingsOf(
  snapshot: Snapshot,
  fixed: readonly PathEntry[],
  coverage: LockedCoverage | undefined,
  thresholds: Thresholds,
): Promise<Standing[]> {
  const kindOf = await fileKinds(snapshot);
  const entryFor = editEntryFinder(fixed);
  return snapshot.files.map((path) => {
    const [kind, counts] = [kindOf(path), coverage?.get(path)];
    const unmeasured = counts || kind === 'other' ? 'other' : 'unmeasured';
    const grade = kind === 'test' ? 'test' : counts?.[1] ? gradeOf(counts, thresholds) : unmeasured;
    const isWritten = kind !== 'generated' && kind !== 'vendored';
    return { path, grade, isWritten, covered: counts?.[0] ?? 0, total: counts?.[1] ?? 0, fixed: entryFor(path) };
  });
}
