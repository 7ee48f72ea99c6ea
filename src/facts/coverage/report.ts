// What every format's reader returns, and the helpers with which it counts lines.
type Format =
  | 'lcov'
  | 'istanbul-final'
  | 'istanbul-summary'
  | 'clover'
  | 'cobertura'
  | 'coveragepy-json'
  | 'go'
  | 'jacoco'
  | 'simplecov';

export interface ReportedFile {
  /** As the report spells it. One path may come more than once. */
  readonly path: string;
  readonly tally: Tally;
  /** The module that contains the file, in a report on several. */
  readonly module?: string | undefined;
}

export interface Report {
  readonly format: Format;
  readonly files: readonly ReportedFile[];
  /** Folders that relative paths start from. */
  readonly sources?: readonly string[];
  /** In milliseconds, where the report says. */
  readonly madeAt?: number | undefined;
  /** What was left out of the report, each as a clause that follows its name. */
  readonly notes?: readonly string[];
}

/** Test runs further apart than this, in milliseconds, may have seen different code and tests. */
export const MAX_MERGE_GAP_MS = 60 * 60_000;

/** Tools write seconds or milliseconds under the same name. Reproducible builds write 0. */
export function timeOf(stamp: unknown): number | undefined {
  const value = Number(stamp);
  if (!Number.isFinite(value) || value <= 0) return undefined;
  return value < 1e11 ? value * 1000 : value;
}
export interface Counts {
  readonly covered: number;
  readonly total: number;
}

/** Line numbers fit the smaller type, which halves the memory of a large report. Go's blocks need the larger. */
type Places = Int32Array | Float64Array;

/** One file's coverage, with the detail that merging needs where the format has it. */
export interface Tally extends Counts {
  /** The measured lines or blocks in ascending order, negated where they never ran. */
  readonly places?: Places | undefined;
  /** The statements at each place, where that is not one. */
  readonly weights?: readonly number[] | undefined;
}

/** Whether each measured line or Go block ran, by its `placeOf` or its position. */
export type Hits = Map<number, boolean>;

/** A report's content is not what its format requires. The message is a clause, without the report's name. */
export class Malformed extends Error {}

function numberIn(value: unknown): unknown {
  return typeof value === 'string' && value !== '' ? Number(value) : value;
}

export function wholeNumber(value: unknown, what: string): number {
  const number = numberIn(value);
  if (typeof number !== 'number' || !Number.isInteger(number) || number < 0) {
    throw new Malformed(`${what} is not a whole number`);
  }
  return number;
}

/** A line's key in `Hits` and `Places`. It adds 1, since some tools write a line 0, which cannot be negated. */
export function placeOf(line: number): number {
  return line + 1;
}

export function addLine(hits: Hits, line: unknown, runs: unknown): void {
  const place = placeOf(wholeNumber(line, 'a line number'));
  const count = numberIn(runs);
  // V8 and gcov write negative counts when a counter goes wrong. They prove no run.
  const ran = !(Number(count) < 0) && wholeNumber(count, 'a hit count') > 0;
  if (ran || !hits.has(place)) hits.set(place, ran);
}

export function tallyOfHits(hits: Hits, weightAt?: ReadonlyMap<number, number>): Tally {
  const keys = [...hits.keys()].sort((a, b) => a - b);
  const signed = keys.map((place) => (hits.get(place) ? place : -place));
  const places = (keys.at(-1) ?? 0) < 2 ** 31 ? new Int32Array(signed) : new Float64Array(signed);
  return tallyOfPlaces(places, weightAt && keys.map((place) => weightAt.get(place) ?? 0));
}

export function tallyOfCounts(covered: unknown, total: unknown): Tally {
  const counts = { covered: wholeNumber(covered, 'a covered count'), total: wholeNumber(total, 'a total') };
  if (counts.covered > counts.total) throw new Malformed('a file has more covered lines than lines');
  return counts;
}

/** A report's stated totals win. Its listed lines are kept only where they agree with those. */
export function confirmedBy(stated: Tally, listed: Tally): Tally {
  return stated.total === listed.total && stated.covered === listed.covered ? listed : stated;
}

export function tallyOfPlaces(places: Places, weights?: readonly number[]): Tally {
  let covered = 0;
  let total = 0;
  for (let index = 0; index < places.length; index++) {
    const weight = weights?.[index] ?? 1;
    total += weight;
    if ((places[index] as number) > 0) covered += weight;
  }
  return { covered, total, places, weights };
}

/** What ran in either. Undefined if they measure different lines, which suggests different versions of the file. */
export function union({ places, weights }: Tally, { places: others }: Tally): Tally | undefined {
  if (!places || places.length !== others?.length) return undefined;
  if (places.some((place, index) => Math.abs(place) !== Math.abs(others[index] ?? 0))) return undefined;
  return tallyOfPlaces(
    places.map((place, index) => Math.max(place, others[index] ?? place)),
    weights,
  );
}

export function shareOf({ covered, total }: Counts): number {
  return total === 0 ? 1 : covered / total;
}
