// Grades each file by its coverage.

import { fileKinds } from '../facts/file-kind.ts';
import type { PathEntry } from '../model/policy.ts';
import type { Snapshot } from '../model/snapshot.ts';
import { type CoverageConfig, DEFAULTS } from '../project/config.ts';
import type { LockedCoverage } from '../project/lock.ts';
import { cachedFor, lowerBound } from '../util/collections.ts';
import { PermsError } from '../util/errors.ts';
import { editEntryFinder } from './lookup.ts';

export interface Thresholds {
  readonly allowAt: number;
  readonly denyBelow: number;
}

export type Grade = 'tested' | 'middling' | 'weak';

export function thresholdsOf(config: CoverageConfig): Thresholds {
  const allowAt = config.allowAt ?? DEFAULTS.allowAt;
  const denyBelow = config.denyBelow ?? Math.min(DEFAULTS.denyBelow, allowAt);
  if (denyBelow > allowAt)
    throw new PermsError(`deny-below (${denyBelow}) is above allow-at (${allowAt})`, 'a file cannot be both');
  return { allowAt, denyBelow };
}

export function percentCovered(covered: number, total: number): number {
  return (100 * covered) / total;
}

export function gradeAt(points: number, { allowAt, denyBelow }: Thresholds): Grade {
  return points >= allowAt ? 'tested' : points < denyBelow ? 'weak' : 'middling';
}

export function gradeOf([covered, total]: readonly [number, number], thresholds: Thresholds): Grade {
  return gradeAt(percentCovered(covered, total), thresholds);
}

/** What is known of one file before any rule is chosen for it. */
export interface GradedFile {
  readonly path: string;
  /** `other` is not code, or has no line to run. */
  readonly grade: Grade | 'unmeasured' | 'test' | 'other';
  /** False for generated and vendored code, on which no rule is spent. */
  readonly isWritten: boolean;
  readonly covered: number;
  readonly total: number;
  /** The baseline entry or pin that has decided it already. */
  readonly fixed: PathEntry | undefined;
}

/** A binary search: the list is sorted by path, as a snapshot's files are. */
export function gradedFileAt(gradedFiles: readonly GradedFile[], path: string): GradedFile | undefined {
  const file = gradedFiles[lowerBound(pathsOf(gradedFiles), path)];
  return file?.path === path ? file : undefined;
}

const pathsOf = cachedFor((gradedFiles: readonly GradedFile[]) => gradedFiles.map(({ path }) => path));

export async function gradeFiles(
  snapshot: Snapshot,
  fixed: readonly PathEntry[],
  coverage: LockedCoverage | undefined,
  thresholds: Thresholds,
): Promise<GradedFile[]> {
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
