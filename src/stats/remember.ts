const ENTRIES = 2000;
const KEY_LENGTH = 1000;

/** A cache of bounded size. Logs repeat a few commands often, and hold any number of others. */
export function remember<Value>(compute: (key: string) => Value): (key: string) => Value {
  const cache = new Map<string, Value>();
  return (key) => {
    if (cache.has(key)) return cache.get(key) as Value;
    const value = compute(key);
    if (cache.size >= ENTRIES) cache.clear();
    if (key.length <= KEY_LENGTH) cache.set(key, value);
    return value;
  };
}
