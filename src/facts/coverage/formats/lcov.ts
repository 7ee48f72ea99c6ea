// Reads lcov's tracefile format: for each file an `SF:` line, a `DA:line,hits` for each line, and `end_of_record`.
import {
  addLine,
  type Hits,
  Malformed,
  placeOf,
  type Report,
  type ReportedFile,
  shareOf,
  type Tally,
  tallyOfCounts,
  tallyOfHits,
  tallyOfPlaces,
} from '../report.ts';
import { CR, type Cursor, forEachLine, LF } from './lines.ts';

interface LcovRecord {
  readonly path: string;
  /** The `DA:` lines that `FastLineReader` did not take. */
  readonly hits: Hits;
  linesFound?: string;
  linesHit?: string;
}

export async function readLcov(path: string): Promise<Report> {
  const files: ReportedFile[] = [];
  const plain = new FastLineReader();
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

function tallyOfListedLines(plain: Int32Array, hits: Hits): Tally {
  if (hits.size === 0) return tallyOfPlaces(plain);
  for (const place of plain) if (place > 0 || !hits.has(-place)) hits.set(Math.abs(place), place > 0);
  return tallyOfHits(hits);
}

/** Where the record's own summary counts lines that it does not list, the lower figure counts. */
function tallyOfRecord({ hits, linesFound, linesHit }: LcovRecord, plain: Int32Array): Tally {
  const listed = tallyOfListedLines(plain, hits);
  if (!(Number(linesFound) > listed.total)) return listed;
  const stated = tallyOfCounts(linesHit ?? listed.covered, linesFound);
  return shareOf(stated) <= shareOf(listed) ? stated : listed;
}

const D = 0x44;
const A = 0x41;
const COLON = 0x3a;
const COMMA = 0x2c;
const ZERO = 0x30;
/** So that a place fits 32 bits. */
const LAST_LINE = 2 ** 30;
/** Records share one buffer, since making and freeing one for each of many thousands is slow. */
const SHARED_PLACES = 2 ** 18;

/**
 * The fast path. Nearly all of a report is `DA:line,hits` in rising order, which this reads straight from the bytes.
 * Making a string of each line would add several seconds for a report of 100 MB.
 */
class FastLineReader {
  private places = new Int32Array(0);
  private start = 0;
  private end = 0;

  /** Stops at the first line that is anything else. */
  take(cursor: Cursor): void {
    const { bytes } = cursor;
    let last = this.end > this.start ? Math.abs(this.places[this.end - 1] as number) : 0;
    let at = cursor.at;
    while (at < bytes.length && bytes[at] === D && bytes[at + 1] === A && bytes[at + 2] === COLON) {
      at += 'DA:'.length;
      const lineAt = at;
      let line = 0;
      for (let digit = digitAt(bytes, at); digit <= 9; digit = digitAt(bytes, ++at)) line = line * 10 + digit;
      if (at === lineAt || line > LAST_LINE || bytes[at++] !== COMMA) return;
      const runsAt = at;
      let runs = 0;
      for (let digit = digitAt(bytes, at); digit <= 9; digit = digitAt(bytes, ++at)) runs = runs * 10 + digit;
      if (at === runsAt || runs === Infinity) return;
      if (bytes[at] === CR) at++;
      if (bytes[at++] !== LF || placeOf(line) <= last) return;
      last = placeOf(line);
      if (this.end === this.places.length) this.makeRoom();
      this.places[this.end++] = runs > 0 ? last : -last;
      cursor.at = at;
      cursor.line++;
    }
  }

  /** The places that were taken since the last call. */
  finish(): Int32Array {
    const places = this.places.subarray(this.start, this.end);
    this.start = this.end;
    return places;
  }

  private makeRoom(): void {
    const begun = this.finish();
    this.places = new Int32Array(Math.max(SHARED_PLACES, 2 * begun.length));
    this.places.set(begun);
    this.start = 0;
    this.end = begun.length;
  }
}

/** Above 9 for any other byte. */
function digitAt(bytes: Buffer, at: number): number {
  return ((bytes[at] as number) - ZERO) & 0xff;
}
