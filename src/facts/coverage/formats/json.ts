// Reads the JSON reports of Istanbul, coverage.py and SimpleCov, which are told apart by their keys.

import { readFile, stat } from 'node:fs/promises';
import { getOrCreate, groupBy, isRecord } from '../../../util/collections.ts';
import { PermsError } from '../../../util/errors.ts';
import {
  addLine,
  confirmedBy,
  type Hits,
  MAX_MERGE_GAP_MS,
  Malformed,
  type Report,
  type Tally,
  tallyOfCounts,
  tallyOfHits,
  timeOf,
} from '../report.ts';

const LARGEST_MIB = 256;

/** Undefined for JSON of another kind. */
export async function readJsonReport(path: string): Promise<Report | undefined> {
  if ((await stat(path)).size > LARGEST_MIB * 2 ** 20) {
    throw new PermsError(`${path} is larger than ${LARGEST_MIB} MiB`, 'write the report as lcov, which has no limit');
  }
  const json = parse(await readFile(path, 'utf8'));
  if (isRecord(json.meta) && isRecord(json.files)) return readCoveragePy(json);
  // Jest's --json output has the same data under one key.
  if (isRecord(json.coverageMap)) return readIstanbulFinal(json.coverageMap);
  if (isRecord(json.meta) && isRecord(json.coverage)) return readSimpleCov({ all: json });
  if (Array.isArray(json.files) && json.files.some((file) => isRecord(file) && 'coverage' in file))
    return readSimpleCovJson(json, json.files);
  const values = Object.values(json);
  const some = (key: string): boolean => values.some((value) => isRecord(value) && isRecord(value[key]));
  if (values.length === 0 || some('statementMap') || some('data')) return readIstanbulFinal(json);
  if (some('lines')) return readIstanbulSummary(json);
  return some('coverage') ? readSimpleCov(json) : undefined;
}

function parse(text: string): JsonObject {
  try {
    return JSON.parse(text.trimStart());
  } catch {
    // The parser's own message quotes the file, which may be anything.
    throw new Malformed('it is not complete, valid JSON');
  }
}

type JsonObject = Readonly<Record<string, unknown>>;

function objectOf(value: unknown, what: string): JsonObject {
  if (!isRecord(value)) throw new Malformed(`${what} is not an object`);
  return value;
}

function arrayOf(value: unknown, what: string): readonly unknown[] {
  if (!Array.isArray(value)) throw new Malformed(`${what} is not a list`);
  return value;
}

function readCoveragePy(json: JsonObject): Report {
  const files = Object.entries(objectOf(json.files, '"files"')).map(([path, value]) => {
    const file = objectOf(value, `the entry of ${path}`);
    const hits: Hits = new Map();
    for (const line of arrayOf(file.executed_lines, `"executed_lines" of ${path}`)) addLine(hits, line, 1);
    for (const line of arrayOf(file.missing_lines, `"missing_lines" of ${path}`)) addLine(hits, line, 0);
    const listed = tallyOfHits(hits);
    if (file.summary === undefined) return { path, tally: listed };
    const summary = objectOf(file.summary, `"summary" of ${path}`);
    const stated = tallyOfCounts(summary.covered_lines, summary.num_statements);
    // Some versions list docstrings and excluded lines as executed, though they are not statements.
    return { path, tally: confirmedBy(stated, listed) };
  });
  const madeAt = timeOf(Date.parse(String(objectOf(json.meta, '"meta"').timestamp)));
  return { format: 'coveragepy-json', files, madeAt };
}

/** Counts lines as Istanbul does: each line on which a statement starts, covered where one of them ran. */
function readIstanbulFinal(json: JsonObject): Report {
  const files = Object.entries(json).map(([path, value]) => {
    const entry = objectOf(value, `the entry of ${path}`);
    const file = objectOf(entry.data ?? entry, `the data of ${path}`);
    const runs = objectOf(file.s, `"s" of ${path}`);
    const hits: Hits = new Map();
    for (const [id, statement] of Object.entries(objectOf(file.statementMap, `"statementMap" of ${path}`))) {
      addLine(hits, objectOf(objectOf(statement, 'a statement').start, 'the start of a statement').line, runs[id]);
    }
    return { path, tally: tallyOfHits(hits) };
  });
  return { format: 'istanbul-final', files };
}

function readIstanbulSummary({ total: _, ...entries }: JsonObject): Report {
  const files = Object.entries(entries).map(([path, value]) => {
    const { covered, total } = objectOf(objectOf(value, `the entry of ${path}`).lines, `"lines" of ${path}`);
    return { path, tally: tallyOfCounts(covered, total) };
  });
  return { format: 'istanbul-summary', files };
}

/** The runs of each line of a file. A line with no code has null or "ignored". */
type Lines = readonly unknown[];

/** A result set keeps the last run of every suite, however long ago that was. */
function readSimpleCov(json: JsonObject): Report {
  const suites = Object.entries(json).map(([name, value]) => {
    const { coverage, timestamp } = objectOf(value, `the suite ${name}`);
    return { name, coverage: objectOf(coverage, `"coverage" of ${name}`), madeAt: timeOf(timestamp) ?? 0 };
  });
  const newest = suites.reduce((latest, { madeAt }) => Math.max(latest, madeAt), 0);
  const runs = new Map<string, Lines[]>();
  const notes: string[] = [];
  for (const { name, coverage, madeAt } of suites) {
    if (newest - madeAt > MAX_MERGE_GAP_MS) {
      notes.push(`holds an older run of the suite ${name}, which was left out`);
      continue;
    }
    for (const [path, file] of Object.entries(coverage)) {
      getOrCreate(runs, path, () => []).push(arrayOf(isRecord(file) ? file.lines : file, `the lines of ${path}`));
    }
  }
  // Runs of different lengths saw different versions of the file.
  const files = [...runs].flatMap(([path, all]) =>
    Array.from(groupBy(all, (lines) => lines.length).values(), (same) => ({ path, tally: tallyOfRuns(same) })),
  );
  return { format: 'simplecov', files, madeAt: timeOf(newest), notes };
}

/** The gem simplecov-json lists the files in an array. */
function readSimpleCovJson({ timestamp }: JsonObject, files: readonly unknown[]): Report {
  const entries = files.map((each) => {
    const { filename, coverage } = objectOf(each, 'an item of "files"');
    if (typeof filename !== 'string') throw new Malformed('an item of "files" has no filename');
    return [filename, coverage];
  });
  return readSimpleCov({ all: { timestamp, coverage: Object.fromEntries(entries) } });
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
