// Reading a policy's scope: what the team wants for each file, and why. An agent's compiler chooses rules from this.
import type { PathEntry, PolicyScope, Reason, ScopedFile } from '../model/policy.ts';
import type { Verdict } from '../model/verdict.ts';
import { cachedFor, groupBy } from '../util/collections.ts';
import { count, listed, percent } from '../util/words.ts';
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

/** Such as "12 files covered 83% to 100% and tests". */
function coverageEvidence(verdict: Verdict, files: readonly ScopedFile[]): string {
  const byGrade = groupBy(
    files.filter(({ isFixed }) => !isFixed),
    ({ grade }) => grade,
  );
  const measured = (['tested', 'middling', 'weak'] as const).flatMap((grade) => byGrade.get(grade) ?? []);
  const shares = measured.map(({ covered, total }) => percent(covered, total)).sort((a, b) => a - b);
  const range = shares[0] === shares.at(-1) ? `${shares[0]}%` : `${shares[0]}% to ${shares.at(-1)}%`;
  const subject = files.length === 1 ? '' : `${count(measured.length, 'file')} `;
  const parts = [
    ...(measured.length > 0 ? [`${subject}covered ${range}`] : []),
    ...(byGrade.has('unmeasured') ? ['source that no report measures'] : []),
    ...(verdict === 'allow' && byGrade.has('test') ? ['tests'] : []),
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
