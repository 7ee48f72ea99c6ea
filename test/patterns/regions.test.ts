import fc from 'fast-check';
import { expect, test } from 'vitest';
import { pathAutomaton, textAutomaton } from '../../src/patterns/automaton.ts';
import { regions } from '../../src/patterns/regions.ts';
import { starPattern } from '../../src/patterns/wildcard.ts';

const sequences = (parts, length) =>
  length === 0
    ? []
    : [
        ...parts.map((part) => [part]),
        ...sequences(parts, length - 1).flatMap((start) => parts.map((part) => [...start, part])),
      ];
const name = fc.constantFrom('a', 'b', 'A', '*', 'a*', '*b', 'a*b').map(starPattern);
const glob = fc
  .tuple(fc.array(fc.oneof(name, fc.constant('**')), { maxLength: 2 }), name, fc.boolean())
  .map(([start, last, foldersOnly]) => ({ steps: [...start, last], foldersOnly }));
const KINDS = {
  paths: {
    shape: fc.tuple(glob, fc.array(glob, { maxLength: 1 })),
    make: ([own, except]) => pathAutomaton(own, except),
    all: sequences(['a', 'b', 'ab', 'x'], 4).map((names) => names.join('/')),
  },
  texts: {
    shape: fc.string({ unit: fc.constantFrom(...'ab *'), minLength: 1, maxLength: 4 }),
    make: (text) => textAutomaton(starPattern(text)),
    all: sequences([...'ab x'], 4).flatMap((chars) => chars.join('').trim() || []),
  },
};

test.each(Object.keys(KINDS))('every region of %s has an example, and every example is wanted', (of) => {
  const { shape, make, all } = KINDS[of];
  const shapes = fc.array(shape, { maxLength: 2 });
  const property = fc.property(shapes, shapes, shapes, shapes, (...lists) => {
    const [within, avoid, ...split] = lists.map((list) => list.map(make));
    const isWanted = (text) => within.every((each) => each.has(text)) && !avoid.some((each) => each.has(text));
    const regionOf = (text) => split.map((set) => set.some((each) => each.has(text))).join();
    const examples = [...regions({ of, within, avoid, split })];
    expect(examples.filter((text) => !isWanted(text))).toEqual([]);
    const found = new Set(examples.map(regionOf));
    expect(all.find((text) => isWanted(text) && !found.has(regionOf(text)))).toBeUndefined();
  });
  fc.assert(property, { numRuns: Number(process.env.RUNS ?? 300) });
});
