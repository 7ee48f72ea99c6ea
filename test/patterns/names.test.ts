import fc from 'fast-check';
import { braceExpand } from 'minimatch';
import { expect, test } from 'vitest';
import { DEPLOY_TOOLS } from '../../src/catalog/deploy.ts';
import { nameSet, splitWords, words } from '../../src/patterns/names.ts';
import { matchesWildcard, starPattern } from '../../src/patterns/wildcard.ts';

test("the catalog's braces expand as minimatch would expand them", () => {
  for (const word of DEPLOY_TOOLS.flatMap(({ files, markers, folders }) =>
    [files, markers, folders].flatMap(splitWords),
  ))
    expect(new Set(words(word)), word).toEqual(new Set(braceExpand(word)));
});

test('a name with stars matches what its wildcard does', () => {
  const text = (...chars) => fc.string({ unit: fc.constantFrom(...chars), maxLength: 6 });
  fc.assert(
    fc.property(text('a', 'b', '*'), text('a', 'b'), (pattern, name) => {
      expect(nameSet([pattern])(name)).toBe(matchesWildcard(starPattern(pattern), name));
    }),
    { numRuns: 3000 },
  );
});
