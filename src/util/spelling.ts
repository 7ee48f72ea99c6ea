/** Edits between two texts, a swap of neighbours counting as one. Gives up with Infinity past `most`. */
export function editDistance(a: string, b: string, most: number): number {
  if (Math.abs(a.length - b.length) > most) return Infinity;
  let older: number[] = [];
  let previous = Array.from({ length: b.length + 1 }, (_, index) => index);
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      const swapped = a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1] ? (older[j - 2] ?? Infinity) + 1 : Infinity;
      const changed = (previous[j - 1] ?? 0) + (a[i - 1] === b[j - 1] ? 0 : 1);
      row.push(Math.min(changed, swapped, (previous[j] ?? 0) + 1, (row[j - 1] ?? 0) + 1));
    }
    if (Math.min(...row) > most) return Infinity;
    [older, previous] = [previous, row];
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
