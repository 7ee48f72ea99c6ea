import { type Report, timeOf } from '../report.ts';
import { addLine, confirmedBy, type Hits, tallyOfCounts, tallyOfHits } from '../tally.ts';
import { arrayOf, type JsonObject, objectOf } from './json-values.ts';

export function readCoveragePy(json: JsonObject): Report {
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
