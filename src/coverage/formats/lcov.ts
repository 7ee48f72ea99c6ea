import type { Report, ReportedFile } from '../report.ts';
import {
  addLine,
  type Hits,
  Malformed,
  placeOf,
  shareOf,
  type Tally,
  tallyOfCounts,
  tallyOfHits,
  tallyOfPlaces,
} from '../tally.ts';
import { detached, forEachLine } from './lines.ts';

interface LcovRecord {
  readonly path: string;
  /** The plain `DA:` lines that came in rising order, as a tally's places. */
  readonly rising: number[];
  /** All other `DA:` lines. */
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
  const visit = (line: string): void => {
    if (line.startsWith('DA:')) {
      const comma = line.indexOf(',');
      if (comma < 0) throw new Malformed('DA: has no hit count');
      const checksum = line.indexOf(',', comma + 1);
      addLine(current().hits, line.slice(3, comma), line.slice(comma + 1, checksum < 0 ? undefined : checksum));
    } else if (line.startsWith('SF:')) {
      if (record) throw new Malformed(`the record of ${record.path} has no end_of_record`);
      record = { path: detached(line.slice(3).trim()), rising: [], hits: new Map() };
    } else if (line === 'end_of_record') {
      if (record) files.push({ path: record.path, tally: tallyOfRecord(record) });
      record = undefined;
    } else if (line.startsWith('LF:')) current().linesFound = line.slice(3);
    else if (line.startsWith('LH:')) current().linesHit = line.slice(3);
    else if (!/^([A-Z]+:|#)/.test(line)) throw new Malformed('the text is not an lcov entry');
  };
  await forEachLine(path, visit, (text, start) => (record ? takePlainLine(record.rising, text, start) : start));
  if (record) throw new Malformed(`it ends inside the record of ${record.path}, with no end_of_record`);
  return { format: 'lcov', files };
}

const [D, A, COLON, COMMA, CR, LF, ZERO] = [...'DA:,\r\n0'].map((char) => char.charCodeAt(0));
/** So that a place fits 32 bits. */
const LAST_PLAIN_LINE = 2 ** 30;

function digitAt(text: string, index: number): number {
  const digit = index < text.length ? text.charCodeAt(index) - (ZERO as number) : -1;
  return digit <= 9 ? digit : -1;
}

/** Nearly all of a report is `DA:line,hits`, which this reads in place, making no string. */
function takePlainLine(rising: number[], text: string, start: number): number {
  let at = start + 'DA:'.length;
  if (digitAt(text, at) < 0) return start;
  if (text.charCodeAt(start) !== D || text.charCodeAt(start + 1) !== A || text.charCodeAt(start + 2) !== COLON)
    return start;
  let line = 0;
  let runs = 0;
  for (let digit = digitAt(text, at); digit >= 0; digit = digitAt(text, ++at)) line = line * 10 + digit;
  if (digitAt(text, at + 1) < 0 || text.charCodeAt(at++) !== COMMA || line > LAST_PLAIN_LINE) return start;
  for (let digit = digitAt(text, at); digit >= 0; digit = digitAt(text, ++at)) runs = runs * 10 + digit;
  if (at + 1 >= text.length || runs === Infinity) return start;
  if (text.charCodeAt(at) === CR) at++;
  const place = placeOf(line);
  if (text.charCodeAt(at) !== LF || (rising.length > 0 && place <= Math.abs(rising[rising.length - 1] as number)))
    return start;
  rising.push(runs > 0 ? place : -place);
  return at + 1;
}

function listedIn({ rising, hits }: LcovRecord): Tally {
  if (hits.size === 0) return tallyOfPlaces(new Int32Array(rising));
  for (const place of rising) if (place > 0 || !hits.has(-place)) hits.set(Math.abs(place), place > 0);
  return tallyOfHits(hits);
}

/** Where the record's own summary counts lines that it does not list, the lower figure holds. */
function tallyOfRecord(record: LcovRecord): Tally {
  const { linesFound, linesHit } = record;
  const listed = listedIn(record);
  if (!(Number(linesFound) > listed.total)) return listed;
  const stated = tallyOfCounts(linesHit ?? listed.covered, linesFound);
  return shareOf(stated) <= shareOf(listed) ? stated : listed;
}
