// Grades each file by its coverage.

import { fileKinds } from '../facts/file-kind.ts';
import { findExemptions } from '../facts/needs-no-tests.ts';
import { findInstructions, isProse } from '../facts/prose.ts';
import type { AgentInfo } from '../model/manifest.ts';
import type { FileGrade, PathEntry } from '../model/policy.ts';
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
  readonly grade: FileGrade;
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

/** Whether a file is source that more tests would free. */
export function lacksTests({ grade }: Pick<GradedFile, 'grade'>): boolean {
  return grade === 'weak' || grade === 'middling' || grade === 'unmeasured';
}

/** `agents` are all that perms knows. */
export async function gradeFiles(
  snapshot: Snapshot,
  fixed: readonly PathEntry[],
  coverage: LockedCoverage | undefined,
  config: CoverageConfig,
  agents: readonly AgentInfo[],
): Promise<GradedFile[]> {
  const thresholds = thresholdsOf(config);
  const [kindOf, instructions] = await Promise.all([fileKinds(snapshot), findInstructions(snapshot, agents)]);
  const entryFor = editEntryFinder(fixed);
  const byPath = snapshot.files.map((path): GradedFile => {
    const [kind, counts] = [kindOf(path), coverage?.get(path)];
    const isWritten = kind !== 'generated' && kind !== 'vendored';
    const grade = (): FileGrade => {
      if (instructions.has(path)) return 'instructions';
      if (kind === 'test') return 'test';
      if (counts?.[1] && !isTypeDeclaration(path)) return gradeOf(counts, thresholds);
      if ((config.allowProse ?? DEFAULTS.allowProse) && isWritten && isProse(path)) return 'prose';
      return counts || kind === 'other' ? 'other' : 'unmeasured';
    };
    const [covered = 0, total = 0] = counts ?? [];
    return { path, grade: grade(), isWritten, covered, total, fixed: entryFor(path) };
  });
  const exemptions = await findExemptions(
    snapshot,
    byPath.filter((file) => lacksTests(file) && file.isWritten && !file.fixed),
  );
  return byPath.map((file) => {
    const exemption = exemptions.get(file.path);
    return exemption ? { ...file, grade: exemption === 'support' ? 'support' : 'other' } : file;
  });
}

/** Some tools count every line of a file that never ran, even of one that cannot run. */
function isTypeDeclaration(path: string): boolean {
  return /\.(d\.[cm]?ts|pyi)$/.test(path);
}
