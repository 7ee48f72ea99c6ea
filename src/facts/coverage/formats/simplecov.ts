import { getOrCreate, groupBy } from '../../../util/collections.ts';
import { type Report, SAME_ROUND, timeOf } from '../report.ts';
import { addLine, type Hits, type Tally, tallyOfHits } from '../tally.ts';
import { arrayOf, isObject, type JsonObject, objectOf } from './json-values.ts';

/** The runs of each line of a file. A line that holds no code has null or "ignored". */
type Lines = readonly unknown[];

/** A result set keeps the last run of every suite, however long ago that was. */
export function readSimpleCov(json: JsonObject): Report {
  const suites = Object.entries(json).map(([name, value]) => {
    const { coverage, timestamp } = objectOf(value, `the suite ${name}`);
    return { name, coverage: objectOf(coverage, `"coverage" of ${name}`), madeAt: timeOf(timestamp) ?? 0 };
  });
  const newest = suites.reduce((latest, { madeAt }) => Math.max(latest, madeAt), 0);
  const runs = new Map<string, Lines[]>();
  const notes: string[] = [];
  for (const { name, coverage, madeAt } of suites) {
    if (newest - madeAt > SAME_ROUND) {
      notes.push(`holds an older run of the suite ${name}, which was left out`);
      continue;
    }
    for (const [path, file] of Object.entries(coverage)) {
      getOrCreate(runs, path, () => []).push(arrayOf(isObject(file) ? file.lines : file, `the lines of ${path}`));
    }
  }
  // Runs of different lengths saw different versions of the file.
  const files = [...runs].flatMap(([path, all]) =>
    Array.from(groupBy(all, (lines) => lines.length).values(), (same) => ({ path, tally: tallyOfRuns(same) })),
  );
  return { format: 'simplecov', files, madeAt: timeOf(newest), notes };
}

function tallyOfRuns(runs: readonly Lines[]): Tally {
  // For a file that a suite never loaded, SimpleCov only estimates which lines are code.
  const loaded = runs.filter((lines) => lines.some((count) => Number(count) > 0));
  const hits: Hits = new Map();
  for (const lines of loaded.length > 0 ? loaded : runs) {
    lines.forEach((count, index) => {
      if (count !== null && count !== 'ignored') addLine(hits, index + 1, count);
    });
  }
  return tallyOfHits(hits);
}
