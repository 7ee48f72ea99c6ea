/** A snapshot of the given files: names alone, or names with their text. */
export function listedFiles(given) {
  const texts = new Map(Array.isArray(given) ? given.map((path) => [path, '']) : Object.entries(given));
  return { root: '/project', files: [...texts.keys()].sort(), read: async (path) => texts.get(path) };
}

export const patternsOf = (places) => places.map((place) => place.pattern);
export const list = (text) => text.match(/\S+/g) ?? [];
