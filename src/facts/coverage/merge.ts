// Merges several reports. Test suites and shards of one run add up. Where reports disagree the lower figure counts, so
// that a stale report never makes a file look better tested than it is.
import { compareText, getOrCreate, groupBy } from '../../util/collections.ts';
import { parentOf } from '../../util/paths.ts';
import { count, sample } from '../../util/words.ts';
import { type Counts, MAX_MERGE_GAP_MS, shareOf, type Tally, union } from './report.ts';

export interface MappedReport {
  readonly path: string;
  readonly format: string;
  readonly madeAt: number;
  /** By repository path. */
  readonly tallies: ReadonlyMap<string, readonly Tally[]>;
}

interface Figure {
  readonly tally: Tally;
  /** The newest report that contributed to it. */
  readonly report: MappedReport;
}

/** One run writes all its formats within this many milliseconds. */
const SAME_RUN_MS = 60_000;
/** Formats count a little differently, which is not worth a warning. */
const SMALL_GAP = 0.02;

/** Each file's figures, except those from a report that a newer one in the same folder replaces. */
function currentFigures(reports: readonly MappedReport[]): { figures: Map<string, Figure[]>; warnings: string[] } {
  const warnings: string[] = [];
  const figures = new Map<string, Figure[]>();
  for (const siblings of groupBy(reports, ({ path }) => parentOf(path)).values()) {
    for (const report of siblings) {
      const successors = siblings.filter((other) => replaces(other, report));
      const dropped: string[] = [];
      for (const [path, tallies] of report.tallies) {
        // A file leaves a report when its last test is deleted, so it counts only if the newer report still lists it.
        if (successors.length > 0 && !successors.some((other) => other.tallies.has(path))) dropped.push(path);
        else for (const tally of tallies) getOrCreate(figures, path, () => []).push({ tally, report });
      }
      if (dropped.length === 0) continue;
      warnings.push(
        `${report.path} is from an earlier run than ${successors[0]?.path}, so it was not used for ` +
          `${count(dropped.length, 'file')} that only it lists (${sample(dropped)}); delete it or make it again`,
      );
    }
  }
  return { figures, warnings };
}

export function mergeReports(reports: readonly MappedReport[]): { files: Map<string, Counts>; warnings: string[] } {
  const { figures, warnings } = currentFigures(reports);
  const files = new Map<string, Counts>();
  const conflicts = new Map<string, Set<string>>();
  for (const [path, all] of figures) {
    const { covered, total } = mergeFigures(all, (kept, discarded) => {
      const names = new Set([kept.report.path, discarded.report.path].sort());
      const subject = names.size === 1 ? `entries of ${kept.report.path}` : [...names].join(' and ');
      getOrCreate(conflicts, subject, () => new Set()).add(path);
    }).tally;
    files.set(path, { covered, total });
  }
  for (const [subject, paths] of conflicts) {
    warnings.push(
      `${subject} disagree on ${count(paths.size, 'file')} (${sample([...paths])}) and seem to come from ` +
        'different runs, so the lower figure was used; delete the stale report or make both again',
    );
  }
  return { files, warnings };
}

function replaces(newer: MappedReport, older: MappedReport): boolean {
  if (newer.madeAt - older.madeAt <= (newer.format === older.format ? MAX_MERGE_GAP_MS : SAME_RUN_MS)) return false;
  for (const path of newer.tallies.keys()) if (older.tallies.has(path)) return true;
  return false;
}

type OnConflict = (kept: Figure, discarded: Figure) => void;

/** Different formats in one folder describe the same run, so they never add up. Suites and shards do. */
function mergeFigures(figures: readonly Figure[], onConflict: OnConflict): Figure {
  if (figures.length === 1) return figures[0] as Figure;
  const byFolder = [...groupBy(figures, ({ report }) => parentOf(report.path)).values()].map((siblings) => {
    const formats = [...groupBy(siblings, ({ report }) => report.format).values()];
    return lowest(
      formats.map((suites) => addUp(suites, onConflict)),
      onConflict,
    );
  });
  return addUp(byFolder, onConflict);
}

/** Joins the figures that are about as new and measure the same lines. Any other can only lower the result. */
function addUp(figures: readonly Figure[], onConflict: OnConflict): Figure {
  const rounds: Figure[] = [];
  for (const figure of figures.toSorted((a, b) => b.report.madeAt - a.report.madeAt)) {
    const joined = rounds.some(({ tally, report }, index) => {
      const both = report.madeAt - figure.report.madeAt <= MAX_MERGE_GAP_MS && union(tally, figure.tally);
      if (both) rounds[index] = { tally: both, report };
      return both;
    });
    if (!joined) rounds.push(figure);
  }
  return lowest(rounds, onConflict);
}

function lowest(figures: readonly Figure[], onConflict: OnConflict): Figure {
  const [kept, ...others] = figures.toSorted(lowerFirst) as [Figure, ...Figure[]];
  for (const other of others) if (shareOf(other.tally) - shareOf(kept.tally) > SMALL_GAP) onConflict(kept, other);
  return kept;
}

/** Of equal figures the one with lines comes first, since it can still be joined with another. */
function lowerFirst({ tally: a, report: first }: Figure, { tally: b, report: second }: Figure): number {
  const byDetail = b.total - a.total || Number(!a.places) - Number(!b.places);
  return shareOf(a) - shareOf(b) || byDetail || compareText(first.format, second.format);
}
