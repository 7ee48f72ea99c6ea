import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ANY_FOLDERS, type Glob, matchDepths } from '../../src/patterns/glob.ts';
import { indexGlobs } from '../../src/patterns/indexes.ts';
import { ONE, STAR, type Token } from '../../src/patterns/wildcard.ts';

const wildcard = fc.array(fc.constantFrom<Token>('a', 'b', STAR, ONE, { kind: 'set', chars: 'ab' }), { maxLength: 3 });
const glob: fc.Arbitrary<Glob> = fc.record({
  steps: fc
    .tuple(fc.array(fc.oneof(wildcard, fc.constant(ANY_FOLDERS)), { maxLength: 2 }), wildcard)
    .map(([first, last]) => [...first, last]),
  foldersOnly: fc.boolean(),
});
const path = fc.array(fc.string({ unit: fc.constantFrom('a', 'b'), maxLength: 3 }), { minLength: 1, maxLength: 4 });

test('the index finds what trying each glob finds, in the same order', () => {
  const property = fc.property(fc.array(glob, { minLength: 10 }), fc.array(path), (globs, paths) => {
    const lookUp = indexGlobs(globs.map((each, index) => [each, index]));
    for (const names of paths) {
      const all = globs.map((each, value) => ({ value, depths: matchDepths(each, names) }));
      expect(lookUp(names.join('/'))).toEqual(all.filter(({ depths }) => depths.length > 0));
    }
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
