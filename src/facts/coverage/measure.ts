// From report files to one figure for each source file: find the reports, read them, map their paths and merge them.
import { stat } from 'node:fs/promises';
import type { Snapshot } from '../../model/snapshot.ts';
import { getOrCreate } from '../../util/collections.ts';
import { PermsError } from '../../util/errors.ts';
import { relativeInside, resolvePath } from '../../util/paths.ts';
import { count, sample } from '../../util/words.ts';
import { findRawData, findReports } from './find.ts';
import { mapPaths } from './map-paths.ts';
import { type MappedReport, mergeReports } from './merge.ts';
import { readReport } from './read.ts';
import type { Counts, Tally } from './report.ts';
import { coverageCommands, rawDataAdvice } from './stacks.ts';

interface ReportSummary {
  /** From the repository's root, or absolute for a report outside it. */
  path: string;
  format: string;
  /** How many of the `listed` paths are files of the repository. */
  mapped: number;
  listed: number;
  unmapped: string[];
  /** In milliseconds: the report's own timestamp where it has one, else the file's. */
  madeAt: number;
}

interface Measurement {
  /** By repository path. A total may be 0. */
  files: Map<string, Counts>;
  reports: ReportSummary[];
  warnings: string[];
}

const COMMANDS_SHOWN = 5;

/** Reads and merges the given reports, absolute or from the root, or else those in the usual places. */
export async function measureCoverage(
  snapshot: Snapshot,
  reports: readonly string[] | undefined,
  onProgress?: (text: string) => void,
): Promise<Measurement> {
  const named = reports !== undefined && reports.length > 0;
  const locations = new Set(
    (named ? reports : await findReports(snapshot)).map((path) => resolvePath(snapshot.root, path)),
  );
  if (locations.size === 0) throw await noReport(snapshot);

  const summaries: ReportSummary[] = [];
  const mapped: MappedReport[] = [];
  const warnings: string[] = [];
  for (const location of locations) {
    const path = relativeInside(snapshot.root, location) || location;
    onProgress?.(`Reading ${path}`);
    const report = await readReport(location, path);
    const targets = await mapPaths(snapshot, report, { path, named });
    const tallies = new Map<string, Tally[]>();
    const unmapped = new Set<string>();
    report.files.forEach((file, index) => {
      const target = targets[index];
      if (target === undefined) unmapped.add(file.path);
      else getOrCreate(tallies, target, () => []).push(file.tally);
    });
    const about = { path, format: report.format, madeAt: report.madeAt ?? (await stat(location)).mtimeMs };
    mapped.push({ ...about, tallies });
    summaries.push({ ...about, mapped: tallies.size, listed: tallies.size + unmapped.size, unmapped: [...unmapped] });
    for (const note of report.notes ?? []) warnings.push(`${path} ${note}`);
  }

  const useless = summaries.filter((summary) => summary.mapped === 0).map(whyUseless);
  if (useless.length === summaries.length) throw new PermsError(sample(useless), await howToMeasure(snapshot));
  const merged = mergeReports(mapped);
  return { files: merged.files, reports: summaries, warnings: [...warnings, ...useless, ...merged.warnings] };
}

function whyUseless({ path, listed, unmapped }: ReportSummary): string {
  if (listed === 0) return `${path} lists no files`;
  return `${path} lists ${count(listed, 'path')}, such as ${unmapped[0]}, but none is clearly a file of this repository`;
}

async function noReport(snapshot: Snapshot): Promise<PermsError> {
  const [raw] = await findRawData(snapshot);
  if (!raw) return new PermsError('no coverage report was found', await howToMeasure(snapshot));
  return new PermsError(
    `no coverage report was found, only the raw data in ${raw}`,
    `convert it: ${rawDataAdvice(raw)}`,
  );
}

async function howToMeasure(snapshot: Snapshot): Promise<string> {
  const commands = (await coverageCommands(snapshot)).slice(0, COMMANDS_SHOWN);
  const naming = 'name a report: perms init --by-coverage REPORT';
  if (commands.length === 0) return `have your test tool write lcov or Cobertura XML, then ${naming}`;
  return `make one with:\n${commands.map((command) => `  ${command}\n`).join('')}or ${naming}`;
}
