// Reads lcov's tracefile format: for each file an `SF:` line, a `DA:line,hits` for each line, and `end_of_record`.
import {
  addLine,
  type Hits,
  Malformed,
  type Report,
  type ReportedFile,
  shareOf,
  type Tally,
  tallyOfCounts,
  tallyOfHits,
} from '../report.ts';
import { forEachLine } from './lines.ts';

interface LcovRecord {
  readonly path: string;
  readonly hits: Hits;
  linesFound?: string;
  linesHit?: string;
}

export async function readLcov(path: string): Promise<Report> {
  const files: ReportedFile[] = [];
  let record: LcovRecord | undefined;
  const current = (): LcovRecord => {
    if (!record) throw new Malformed('data has no SF: line before it');
    return record;
  };
  await forEachLine(path, (line) => {
    if (line.startsWith('DA:')) {
      const comma = line.indexOf(',');
      if (comma < 0) throw new Malformed('DA: has no hit count');
      const checksum = line.indexOf(',', comma + 1);
      addLine(current().hits, line.slice(3, comma), line.slice(comma + 1, checksum < 0 ? undefined : checksum));
    } else if (line.startsWith('SF:')) {
      if (record) throw new Malformed(`the record of ${record.path} has no end_of_record`);
      record = { path: line.slice(3).trim(), hits: new Map() };
    } else if (line === 'end_of_record') {
      if (record) files.push({ path: record.path, tally: tallyOfRecord(record) });
      record = undefined;
    } else if (line.startsWith('LF:')) current().linesFound = line.slice(3);
    else if (line.startsWith('LH:')) current().linesHit = line.slice(3);
    else if (!/^([A-Z]+:|#)/.test(line)) throw new Malformed('the text is not an lcov entry');
  });
  if (record) throw new Malformed(`it ends inside the record of ${record.path}, with no end_of_record`);
  return { format: 'lcov', files };
}

/** Where the record's own summary counts lines that it does not list, the lower figure counts. */
function tallyOfRecord({ hits, linesFound, linesHit }: LcovRecord): Tally {
  const listed = tallyOfHits(hits);
  if (!(Number(linesFound) > listed.total)) return listed;
  const stated = tallyOfCounts(linesHit ?? listed.covered, linesFound);
  return shareOf(stated) <= shareOf(listed) ? stated : listed;
}
