import fc from 'fast-check';
import { expect, test } from 'vitest';
import { nameSet } from '../../src/patterns/names.ts';
import { filesNamed, foldersOf } from '../../src/repo/listing.ts';
import { foldersAbove, nameOf } from '../../src/util/paths.ts';

const name = fc.string({ unit: fc.constantFrom(...'aAk.é_\u212A'), minLength: 1, maxLength: 4 });
const files = fc
  .uniqueArray(fc.array(name, { minLength: 1, maxLength: 3 }).map((names) => names.join('/')))
  .map((paths) => paths.sort());

test('a search by name misses no file, in any case, and keeps their order', () => {
  const pattern = fc.oneof(name, fc.constantFrom('*.a', '*.k', 'a*.a', 'ak_.*', '*.é'));
  let found = 0;
  fc.assert(
    fc.property(files, fc.array(pattern), (paths, patterns) => {
      const hasName = (path) => nameSet(patterns)(nameOf(path));
      found += paths.filter(hasName).length;
      expect(filesNamed(paths, patterns)).toEqual(paths.filter(hasName));
    }),
    { seed: 1, numRuns: 1000 },
  );
  expect(found).toBeGreaterThan(100);
});

test('every folder is listed once, after its parent', () => {
  fc.assert(
    fc.property(files, (paths) => {
      expect(foldersOf(paths)).toEqual([...new Set(paths.flatMap(foldersAbove))]);
    }),
    { seed: 1 },
  );
});
