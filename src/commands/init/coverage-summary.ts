import { coverageCommands } from '../../facts/coverage/stacks.ts';
import type { PathEntry, Verdicts } from '../../model/policy.ts';
import type { Snapshot } from '../../model/snapshot.ts';
import { editEntryFinder } from '../../policy/lookup.ts';
import type { Standing } from '../../policy/standing.ts';
import type { LockedCoverage } from '../../project/lock.ts';
import { sumOf } from '../../util/collections.ts';
import type { CoverageFacts } from './coverage.ts';
import type { CoverageSummary } from './types.ts';

export async function coverageSummary(
  snapshot: Snapshot,
  facts: CoverageFacts,
  standings: readonly Standing[],
  verdicts: Verdicts,
  maxRules: number,
  task?: readonly PathEntry[],
): Promise<CoverageSummary> {
  const taskFor = task && editEntryFinder(task);
  const counts = ({ path, grade }: Standing): boolean => !taskFor || grade === 'weak' || taskFor(path) !== undefined;
  const graded = (grade: Standing['grade']): Standing[] =>
    standings.filter((each) => each.grade === grade && each.isWritten && !each.fixed && counts(each));
  const asking = (files: readonly Standing[]): string[] =>
    files
      .filter(({ path }) => verdicts.get(path) === 'ask')
      .sort((a, b) => b.total - a.total)
      .map(({ path }) => path);
  const tested = graded('tested');
  const unmeasured = graded('unmeasured').map(({ path }) => path);
  return {
    reports: facts.reports.map(({ path, format, mapped, listed }) => ({ path, format, mapped, listed })),
    ...facts.thresholds,
    maxRules,
    testedLines: sumOf(tested, ({ covered }) => covered),
    freedLines: sumOf(tested, ({ path, covered }) => (verdicts.get(path) === 'allow' ? covered : 0)),
    dropped: { tested: asking(tested), weak: asking(graded('weak')), tests: asking(graded('test')) },
    unmeasured: unmeasured.length,
    measureWith: await commandsForUnmeasured(snapshot, unmeasured, facts.figures),
  };
}

/** Only a language that no report touches lacks a command; in the others, files lack tests. */
async function commandsForUnmeasured(
  snapshot: Snapshot,
  unmeasured: readonly string[],
  figures: LockedCoverage | undefined,
): Promise<string[]> {
  const extensionOf = (path: string): string => path.slice(path.lastIndexOf('.')).replace(/^\.[cm]?[jt]sx?$/, '.js');
  const areMany = ({ length }: readonly string[]): boolean => length > 0 && length >= 0.1 * (figures?.size ?? 0);
  if (!areMany(unmeasured)) return [];
  const measured = new Set([...(figures?.keys() ?? [])].map(extensionOf));
  const untouched = unmeasured.filter((path) => !measured.has(extensionOf(path)));
  return areMany(untouched) ? coverageCommands(snapshot, untouched) : [];
}
