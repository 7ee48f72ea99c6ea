// Helpers for the text of messages: counts, lists, Markdown and "did you mean".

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
/** The edit distance, in which swapping two neighbours is one edit. Infinity where it is more than `most`. */
export function editDistance(a: string, b: string, most: number): number {
  if (Math.abs(a.length - b.length) > most) return Infinity;
  let twoRowsBack: number[] = [];
  let previous = Array.from({ length: b.length + 1 }, (_, index) => index);
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      const swapped = a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1] ? (twoRowsBack[j - 2] ?? Infinity) + 1 : Infinity;
      const changed = (previous[j - 1] ?? 0) + (a[i - 1] === b[j - 1] ? 0 : 1);
      row.push(Math.min(changed, swapped, (previous[j] ?? 0) + 1, (row[j - 1] ?? 0) + 1));
    }
    if (Math.min(...row) > most) return Infinity;
    [twoRowsBack, previous] = [previous, row];
  }
  const distance = previous[b.length] ?? 0;
  return distance > most ? Infinity : distance;
}

/** The choice that a word was most likely meant to be, if any is close. Case is ignored. */
export function nearest(word: string, choices: Iterable<string>, most = word.length > 5 ? 2 : 1): string | undefined {
  let best: { choice: string; distance: number } | undefined;
  for (const choice of choices) {
    const distance = editDistance(word.toLowerCase(), choice.toLowerCase(), most);
    if (distance < (best?.distance ?? Infinity)) best = { choice, distance };
  }
  return best?.choice;
}
/** Any text as one code span, on one line. Nothing in it is read as markup, or as an `@` import. */
export function codeSpan(text: string): string {
  const plain = text.replace(/[\p{C}\p{Zl}\p{Zp}]/gu, (char) => `\\u{${char.codePointAt(0)?.toString(16)}}`);
  const longest = (plain.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  const fence = '`'.repeat(longest + 1);
  const padding = /^[ `]|[ `]$/.test(plain) ? ' ' : '';
  return fence + padding + plain + padding + fence;
}
