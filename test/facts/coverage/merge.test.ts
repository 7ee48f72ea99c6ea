import fc from 'fast-check';
import { expect, test } from 'vitest';
import { mergeReports } from '../../../src/facts/coverage/merge.ts';
import { tallyOfHits } from '../../../src/facts/coverage/report.ts';
import { fixture, lcov, project } from './support.ts';

const twoSuites = (unit, e2e) =>
  project(['a.js', 'b.js'], { 'coverage/unit/lcov.info': lcov(unit), 'coverage/e2e/lcov.info': lcov(e2e) });

test('suites that measure the same lines add up', async () => {
  const { figures, warnings } = await twoSuites({ 'a.js': '1100' }, { 'a.js': '0110', 'b.js': '1' }).measure();
  expect(figures).toEqual({ 'a.js': '3/4', 'b.js': '1/1' });
  expect(warnings).toEqual([]);
});

test('reports of different lines give the lower figure', async () => {
  const { figures, warnings } = await twoSuites({ 'a.js': '11' }, { 'a.js': '1000' }).measure();
  expect(figures).toEqual({ 'a.js': '1/4' });
  expect(warnings).toEqual([expect.stringContaining('lower figure')]);
});

test('an old run adds nothing to a new one', async () => {
  const repo = twoSuites({ 'a.js': '1000' }, { 'a.js': '1111' });
  repo.age('coverage/e2e/lcov.info', 24 * 60);
  expect(await repo.measure()).toMatchObject({ figures: { 'a.js': '1/4' }, warnings: [expect.any(String)] });
});

test('one run in several formats counts once, and a format left by another run cannot raise it', async () => {
  const repo = project(['src/cart.js', 'src/tax.js'], {
    'coverage/lcov.info': fixture('lcov.info'),
    'coverage/coverage-final.json': fixture('istanbul-final.json'),
    'coverage/coverage-summary.json': fixture('istanbul-summary.json'),
  });
  const figures = { 'src/cart.js': '3/4', 'src/tax.js': '0/2' };
  expect(await repo.measure()).toMatchObject({ figures, warnings: [] });
  repo.write({ 'coverage/lcov.info': fixture('lcov.info').replaceAll(',0\n', ',1\n') });
  expect(await repo.measure()).toMatchObject({ figures, warnings: [expect.stringContaining('different runs')] });
});

test('a file that only a replaced report lists is unmeasured', async () => {
  const repo = project(['src/cart.js', 'src/tax.js'], {
    'coverage/lcov.info': lcov({ 'src/tax.js': '00' }),
    'coverage/coverage-final.json': fixture('istanbul-final.json'),
  });
  repo.age('coverage/coverage-final.json', 10);
  const { figures, warnings } = await repo.measure();
  expect(figures).toEqual({ 'src/tax.js': '0/2' });
  expect(warnings).toEqual([expect.stringContaining('src/cart.js')]);
});

test('adding a stale report never raises a figure, in any order', () => {
  const places = fc.constantFrom('coverage/a', 'coverage/b', 'other/a');
  const run = fc.tuple(
    places,
    fc.constantFrom('lcov', 'clover'),
    fc.array(fc.boolean(), { minLength: 3, maxLength: 4 }),
  );
  const made = (madeAt, [path, format, lines]) => {
    const tally = tallyOfHits(new Map(lines.map((ran, index) => [index + 1, ran])));
    return { path, format, madeAt, tallies: new Map([['a.js', [tally]]]) };
  };
  const share = (reports) => {
    const { covered, total } = mergeReports(reports).files.get('a.js');
    return covered / total;
  };
  fc.assert(
    fc.property(fc.array(run, { minLength: 1, maxLength: 4 }), run, (runs, old) => {
      const fresh = runs.map((one) => made(1e12, one));
      expect(share([made(1e9, old), ...fresh])).toBeLessThanOrEqual(share(fresh));
      expect(share([...fresh, made(1e9, old)])).toBeLessThanOrEqual(share(fresh));
    }),
    { numRuns: 3000 },
  );
});
