import { compareText, groupBy, lowerBound } from '../util/collections.ts';

/** Finds the items whose prefix starts any of some texts, in their given order, without a pass over all of them. */
export function indexByPrefix<Item>(
  items: readonly Item[],
  prefixOf: (item: Item) => string,
): (texts: readonly string[]) => Item[] {
  const byPrefix = groupBy(items.keys(), (index) => prefixOf(items[index] as Item));
  const lengths = [...new Set([...byPrefix.keys()].map(({ length }) => length))].sort((a, b) => a - b);
  return (texts) => {
    const found: number[] = [];
    for (const text of texts) {
      for (const length of lengths) {
        if (length > text.length) break;
        const indexes = byPrefix.get(text.slice(0, length));
        if (indexes) for (const index of indexes) found.push(index);
      }
    }
    const ordered = found.length > 1 ? [...new Set(found)].sort((a, b) => a - b) : found;
    return ordered.map((index) => items[index] as Item);
  };
}

/** Finds the items whose prefix starts a text, or starts with it. One may be found twice. */
export function indexByOverlap<Item>(
  items: readonly Item[],
  prefixOf: (item: Item) => string,
): (text: string) => Item[] {
  const shorter = indexByPrefix(items, prefixOf);
  const sorted = items.toSorted((a, b) => compareText(prefixOf(a), prefixOf(b)));
  const prefixes = sorted.map(prefixOf);
  return (text) => {
    const found = shorter([text]);
    for (let at = lowerBound(prefixes, text); prefixes[at]?.startsWith(text); at++) found.push(sorted[at] as Item);
    return found;
  };
}
