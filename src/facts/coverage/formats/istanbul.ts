import type { Report } from '../report.ts';
import { addLine, type Hits, tallyOfCounts, tallyOfHits } from '../tally.ts';
import { type JsonObject, objectOf } from './json-values.ts';

/** Counts lines as Istanbul does: each line on which a statement starts, covered where one of them ran. */
export function readIstanbulFinal(json: JsonObject): Report {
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

export function readIstanbulSummary({ total: _, ...entries }: JsonObject): Report {
  const files = Object.entries(entries).map(([path, value]) => {
    const { covered, total } = objectOf(objectOf(value, `the entry of ${path}`).lines, `"lines" of ${path}`);
    return { path, tally: tallyOfCounts(covered, total) };
  });
  return { format: 'istanbul-summary', files };
}
