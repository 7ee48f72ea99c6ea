import { statSync } from 'node:fs';
import { findReports, reportPattern } from '../../facts/coverage/find.ts';
import { measureCoverage, type ReportSummary } from '../../facts/coverage/measure.ts';
import { type History, uncommittedFiles } from '../../facts/history.ts';
import type { PathPattern } from '../../model/policy.ts';
import type { Snapshot } from '../../model/snapshot.ts';
import { STEADY_POINTS, steadyCoverage, type Thresholds, thresholdsOf } from '../../policy/grades.ts';
import type { Config } from '../../project/config.ts';
import type { Lock, LockedCoverage } from '../../project/lock.ts';
import { hasFile } from '../../repo/listing.ts';
import { PermsError } from '../../util/errors.ts';
import { isAbsolute, resolvePath } from '../../util/paths.ts';
import { count, digits, sample } from '../../util/words.ts';
import { userPath } from '../shared/workspace.ts';
import type { Request } from './request.ts';

/** A report that measures less than this share of what the last one did is probably partial. */
const MUCH_LESS = 0.8;

export interface CoverageFacts {
  readonly thresholds: Thresholds;
  /** Undefined without the strategy. */
  readonly figures: LockedCoverage | undefined;
  readonly reports: readonly ReportSummary[];
  /** The files that git sees changed, where a report was read. */
  readonly uncommitted: readonly string[];
  /** Where reports have been seen, on this machine or another. */
  readonly reportPlaces: readonly PathPattern[];
  readonly warnings: readonly string[];
}

/** Only `--by-coverage` reads reports. Otherwise the lock's figures stand, so that everyone gets the same rules. */
export async function coverageFacts(request: Request, config: Config, lock: Lock): Promise<CoverageFacts> {
  const { options, checked } = request;
  const workspace = checked ?? request.workspace;
  const { snapshot } = workspace;
  const warnings: string[] = [];
  const thresholds = thresholdsOf(config.byCoverage ?? {});
  const placesWith = async (read: readonly string[]): Promise<PathPattern[]> => {
    // Where one machine keeps its reports is no drift.
    if (checked) return [...lock.reports].sort();
    const seen = [...(await findReports(snapshot)), ...read].filter((path) => !isAbsolute(path));
    return [...new Set([...lock.reports, ...seen.map(reportPattern)])].sort();
  };
  const locked = lock.coverage && new Map([...lock.coverage].filter(([path]) => hasFile(snapshot.files, path)));
  if (!options.byCoverage) {
    if (config.byCoverage && !locked) {
      throw new PermsError(
        'the config asks for rules by coverage, but the lock has no figures',
        'run `perms init --by-coverage`',
      );
    }
    return {
      thresholds,
      figures: config.byCoverage && locked,
      reports: [],
      uncommitted: [],
      reportPlaces: await placesWith([]),
      warnings,
    };
  }

  const given = options.byCoverage.map((path) => userPath(workspace, path));
  // Git walks the tree while the reports are read.
  const [measured, uncommitted] = await Promise.all([
    measureCoverage(snapshot, given.length > 0 ? given : config.byCoverage?.reports, options.onProgress),
    checked ? [] : uncommittedFiles(snapshot.root),
  ]);
  warnings.push(...measured.warnings);
  const lost = [...(locked?.keys() ?? [])].filter((path) => !measured.files.has(path));
  if (locked && locked.size - lost.length < MUCH_LESS * locked.size) {
    warnings.push(
      `This report measures much less than the last one: ${digits(lost.length)} of ${count(locked.size, 'file')} are no longer in it (${sample(lost, 2)}). They now ask, whether they were allowed or denied. Is it from a partial test run?`,
    );
  }
  const isRetuned = (options.allowAt ?? options.denyBelow) !== undefined;
  const { coverage, held } = steadyCoverage(measured.files, isRetuned ? undefined : locked, thresholds);
  if (held.length > 0) {
    warnings.push(`${sample(held)} crossed a threshold by ${STEADY_POINTS} points or less, which changes no rule.`);
  }
  return {
    thresholds,
    figures: coverage,
    reports: measured.reports,
    uncommitted,
    reportPlaces: await placesWith(measured.reports.map(({ path }) => path)),
    warnings,
  };
}

/** Files whose figures may no longer be true. A checkout touches every file, so git has to confirm a change. */
export function changedSinceReport(snapshot: Snapshot, facts: CoverageFacts, history: History): string[] {
  if (facts.reports.length === 0) return [];
  const madeAt = Math.min(...facts.reports.map((report) => report.madeAt));
  const committed = history.commits.filter(({ time }) => time > madeAt).flatMap(({ files }) => files);
  const touchedAt = (path: string): number =>
    statSync(resolvePath(snapshot.root, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  return [...new Set([...committed, ...facts.uncommitted])]
    .filter((path) => facts.figures?.has(path) && touchedAt(path) > madeAt)
    .sort();
}
