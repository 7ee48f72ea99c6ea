// Dates for `--since` and for the table of weeks, all in UTC.
import { PermsError } from '../util/errors.ts';

const HOUR = 3_600_000;
const DAY = 24 * HOUR;
const SPANS: Readonly<Record<string, number>> = { h: HOUR, d: DAY, w: 7 * DAY, m: 30 * DAY, y: 365 * DAY };
const SPAN = /^(\d{1,4}) ?(h|hours?|d|days?|w|weeks?|mo|months?|y|years?)(?: ago)?$/;
const DATE = /^(\d{4}-\d\d-\d\d)(?:[t ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?)(z|[+-]\d\d:\d\d)?)?$/;

function dayOf(time: number): string {
  return new Date(time).toISOString().slice(0, 10);
}

/** A date, a time, or a span back from `now`. Without a zone it is in UTC, as the weeks are. */
export function parseSince(given: string, now: number): number {
  const text = given.trim().toLowerCase();
  const [, amount, unit = ''] = SPAN.exec(text) ?? [];
  if (amount) return now - Number(amount) * (SPANS[unit.charAt(0)] as number);
  const [, day, clock = '00:00', zone = 'Z'] = DATE.exec(text) ?? [];
  const time = Date.parse(`${day}T${clock}${zone.toUpperCase()}`);
  // `Date.parse` rolls 30 February over into March.
  if (day && !Number.isNaN(time) && dayOf(Date.parse(day)) === day) return time;
  throw new PermsError(
    `--since takes a date or a span, not "${given}"`,
    'give a date such as 2026-03-01, or a span such as 12h, 10d, 4w or 3mo',
  );
}

export function mondayOf(time: number): string {
  return dayOf(time - ((new Date(time).getUTCDay() + 6) % 7) * DAY);
}
