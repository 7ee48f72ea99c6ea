/** `count(1200, 'file')` is "1,200 files". */
export function count(amount: number, singular: string, plural = `${singular}s`): string {
  return `${digits(amount)} ${amount === 1 ? singular : plural}`;
}

// `toLocaleString` would load the locale data, which slows every start.
export function digits(amount: number): string {
  return String(amount).replace(/\B(?=(\d{3})+$)/g, ',');
}

/** "a, b and c". */
export function listed(items: readonly string[], conjunction = 'and'): string {
  return items.length < 2 ? items.join('') : `${items.slice(0, -1).join(', ')} ${conjunction} ${items.at(-1)}`;
}

/** "a, b and 3 more". */
export function sample(items: readonly string[], shown = 3): string {
  return listed(items.length > shown ? [...items.slice(0, shown), `${digits(items.length - shown)} more`] : items);
}

/** Rounded down, so that a share just under a threshold never reads as reaching it. */
export function percent(part: number, whole: number): number {
  return whole === 0 ? 0 : Math.floor((100 * part) / whole);
}
