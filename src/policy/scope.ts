// Reading a policy's scope: what the team wants for each file, and why. An agent's compiler chooses rules from this.
import type { PathEntry, PolicyScope, Reason, ScopedFile } from '../model/policy.ts';
import type { Verdict } from '../model/verdict.ts';
import { cachedFor } from '../util/collections.ts';
import { listed, percent } from '../util/words.ts';
import { editEntryFinder } from './lookup.ts';

/** A name that only a wildcard matches, so it stands for any file that may be added to a folder. */
export const ANY_FILE = '\0';

const featureFinder = cachedFor((features: readonly PathEntry[]) => editEntryFinder(features));
const filesByPath = cachedFor((files: readonly ScopedFile[]) => new Map(files.map((file) => [file.path, file])));

/** Whether a file, or all that a folder may ever contain, belongs to the scope's features. With none, everything does. */
export function isInFeatures({ features }: PolicyScope, path: string, isFolder = false): boolean {
  return !features || featureFinder(features)(isFolder ? `${path}/${ANY_FILE}` : path) !== undefined;
}

/** The verdicts that a file may get, each with its worth. Outside the features, only a pin can allow a file. */
export function worthIn(scope: PolicyScope, { path, worth }: ScopedFile): ScopedFile['worth'] {
  const isPinned = (worth.ask ?? 0) < 0;
  return isPinned || isInFeatures(scope, path) ? worth : { ...worth, allow: undefined };
}

export function scopedFile({ files }: PolicyScope, path: string): ScopedFile | undefined {
  return filesByPath(files).get(path);
}

const GRADE_WORDS = [
  ['tested', 'well-tested files'],
  ['middling', 'partly tested files'],
  ['weak', 'weakly tested files'],
] as const;

/**
 * Such as "well-tested files and tests". A count or a range would change with each new file, and any two branches
 * would then conflict over the lock.
 */
function coverageEvidence(verdict: Verdict, files: readonly ScopedFile[]): string {
  const [only] = files.length === 1 ? files : [];
  const grades = new Set(files.filter(({ isFixed }) => !isFixed).map(({ grade }) => grade));
  const measured = GRADE_WORDS.filter(([grade]) => grades.has(grade));
  const parts = [
    ...measured.map(([, words]) => (only ? `covered ${percent(only.covered, only.total)}%` : words)),
    ...(grades.has('unmeasured') ? ['source that no report measures'] : []),
    ...(verdict === 'allow' && grades.has('test') ? ['tests'] : []),
  ];
  return listed(parts) || 'follows its folder';
}

/** Why one rule gives all these files this verdict. */
export function scopeReason(scope: PolicyScope, verdict: Verdict, paths: readonly string[]): Reason {
  const files = paths.flatMap((path) => scopedFile(scope, path) ?? []);
  const feature = verdict === 'allow' && scope.features && featureFinder(scope.features)(paths[0] ?? '');
  const evidence = coverageEvidence(verdict, files);
  return { origin: 'coverage', evidence: feature ? `${feature.reason.evidence}; ${evidence}` : evidence };
}
