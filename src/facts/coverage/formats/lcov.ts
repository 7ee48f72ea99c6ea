import type { Report, ReportedFile } from '../report.ts';
import {
  addLine,
  type Hits,
  Malformed,
  shareOf,
  type Tally,
  tallyOfCounts,
  tallyOfHits,
  tallyOfPlaces,
} from '../tally.ts';
import { PlainLines } from './lcov-plain.ts';
import { forEachLine } from './lines.ts';

interface LcovRecord {
  readonly path: string;
  /** The `DA:` lines that were not plain. */
  readonly hits: Hits;
  linesFound?: string;
  linesHit?: string;
}

export async function readLcov(path: string): Promise<Report> {
  const files: ReportedFile[] = [];
  const plain = new PlainLines();
  let record: LcovRecord | undefined;
  const current = (): LcovRecord => {
    if (!record) throw new Malformed('data has no SF: line before it');
    return record;
  };
  const visit = (line: string): void => {
    if (line.startsWith('DA:')) {
      const comma = line.indexOf(',');
      if (comma < 0) throw new Malformed('DA: has no hit count');
      const checksum = line.indexOf(',', comma + 1);
      addLine(current().hits, line.slice(3, comma), line.slice(comma + 1, checksum < 0 ? undefined : checksum));
    } else if (line.startsWith('SF:')) {
      if (record) throw new Malformed(`the record of ${record.path} has no end_of_record`);
      record = { path: line.slice(3).trim(), hits: new Map() };
    } else if (line === 'end_of_record') {
      if (record) files.push({ path: record.path, tally: tallyOfRecord(record, plain.finish()) });
      record = undefined;
    } else if (line.startsWith('LF:')) current().linesFound = line.slice(3);
    else if (line.startsWith('LH:')) current().linesHit = line.slice(3);
    else if (!/^([A-Z]+:|#)/.test(line)) throw new Malformed('the text is not an lcov entry');
  };
  await forEachLine(path, visit, (cursor) => record && plain.take(cursor));
  if (record) throw new Malformed(`it ends inside the record of ${record.path}, with no end_of_record`);
  return { format: 'lcov', files };
}

function listedIn(plain: Int32Array, hits: Hits): Tally {
  if (hits.size === 0) return tallyOfPlaces(plain);
  for (const place of plain) if (place > 0 || !hits.has(-place)) hits.set(Math.abs(place), place > 0);
  return tallyOfHits(hits);
}

/** Where the record's own summary counts lines that it does not list, the lower figure holds. */
function tallyOfRecord({ hits, linesFound, linesHit }: LcovRecord, plain: Int32Array): Tally {
  const listed = listedIn(plain, hits);
  if (!(Number(linesFound) > listed.total)) return listed;
  const stated = tallyOfCounts(linesHit ?? listed.covered, linesFound);
  return shareOf(stated) <= shareOf(listed) ? stated : listed;
}
