export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** A `Map` or a `WeakMap`. */
type Store<Key, Value> = {
  get(key: Key): Value | undefined;
  has(key: Key): boolean;
  set(key: Key, value: Value): void;
};

export function getOrCreate<Key, Value>(map: Store<Key, Value>, key: Key, create: () => NoInfer<Value>): Value {
  const known = map.get(key);
  if (known !== undefined || map.has(key)) return known as Value;
  const value = create();
  map.set(key, value);
  return value;
}

export function uniqueBy<Item>(items: Iterable<Item>, keyOf: (item: Item) => unknown): Item[] {
  return [...groupBy(items, keyOf).values()].map((group) => group[0] as Item);
}

export function sumOf<Item>(items: Iterable<Item>, amountOf: (item: Item) => number): number {
  let sum = 0;
  for (const item of items) sum += amountOf(item);
  return sum;
}

/** Compares by code unit, so that the order is the same in every locale. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

/** Binary search: the index of the first item that is not less than `value`. */
export function lowerBound<Item extends string | number>(sorted: readonly Item[], value: Item): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((sorted[middle] as Item) < value) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Memoises a function of one immutable object, for as long as that object lives. */
export function cachedFor<Owner extends object, Value>(compute: (owner: Owner) => Value): (owner: Owner) => Value {
  const cache = new WeakMap<Owner, Value>();
  return (owner) => getOrCreate(cache, owner, () => compute(owner));
}
/** A copy of plain data with every string in it, keys aside, passed through `change`. */
export function mapStrings<Data>(data: Data, change: (text: string) => string): Data {
  if (typeof data === 'string') return change(data) as Data;
  if (Array.isArray(data)) return data.map((item) => mapStrings(item, change)) as Data;
  if (typeof data !== 'object' || data === null) return data;
  const copy = { ...data };
  for (const key in copy) copy[key] = mapStrings(copy[key], change);
  return copy;
}

/** Whether a parsed value is an object with keys. A list is not, nor is a date, which TOML and YAML can give. */
export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value) && !(value instanceof Date);
}

/** Empty for anything but a list. */
export function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

/** The value under these keys of a parsed file, if each step has it. */
export function valueAt(value: unknown, keys: readonly string[]): unknown {
  return keys.reduce((table, key) => (isRecord(table) && Object.hasOwn(table, key) ? table[key] : undefined), value);
}
