import { rmSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { repository } from '../support/repository.ts';
import { byCoverage, contents, coverageRules, lcov, REPORT, verdicts } from './support.ts';

const folders = fc.constantFrom('a', 'A', 'b', 'i', '[id]', '(shop)', 'my app', 'é', 'É', '*', '?', '!x', '#x', 'x ');
const stems = fc.constantFrom(
  'a',
  'A',
  'ab',
  'a?',
  'a*',
  '*',
  'i',
  '[id]',
  'a b',
  'é',
  'e\u0301',
  '日本',
  '{a,b}',
  '!a',
);
const ENDINGS = { measured: '.ts', unmeasured: '.ts', test: '.test.ts', other: '.md' };
const file = fc
  .record({
    folders: fc.array(folders, { maxLength: 2 }),
    stem: stems,
    kind: fc.constantFrom('measured', 'measured', 'measured', 'unmeasured', 'test', 'other'),
    points: fc.constantFrom(0, 45, 50, 75, 80, 90, 100, 100),
  })
  .map((each) => ({ ...each, path: ['src', ...each.folders, each.stem + ENDINGS[each.kind]].join('/') }));
const trees = fc.uniqueArray(file, { selector: ({ path }) => path, minLength: 4, maxLength: 40, size: 'max' });
const PERSONAL = { allow: ['Bash(make test)'], deny: ['Edit(/private/**)', 'WebFetch'] };

test('whatever the tree, coverage and budget, nothing weak is allowed, nothing tested is denied and no rule is lost', async () => {
  const repo = repository({
    '.gitignore': 'coverage/\n',
    'main.ts': '',
    '.claude/settings.json': { permissions: PERSONAL },
  });
  const budgets = fc.oneof(fc.nat(6), fc.integer({ min: 7, max: 60 }));
  const property = fc.asyncProperty(trees, budgets, async (files, maxRules) => {
    // Each run starts from the rules of the one before. Giving a threshold makes the new figures count at once.
    rmSync(repo.locate('src'), { recursive: true, force: true });
    const figures = files.filter(({ kind }) => kind === 'measured').map(({ path, points }) => [path, [points / 5, 20]]);
    const paths = files.map(({ path }) => path);
    repo.write({ ...contents(paths), [REPORT]: lcov({ 'main.ts': 60, ...Object.fromEntries(figures) }) });

    const result = await byCoverage(repo, { maxRules, allowAt: 80, acceptDrop: true });
    const decided = await verdicts(repo, paths);
    for (const { path, kind, points } of files) {
      if (kind === 'unmeasured' || (kind === 'measured' && points < 80)) expect(decided[path], path).not.toBe('allow');
      if (kind === 'test' || (kind === 'measured' && points >= 50)) expect(decided[path], path).not.toBe('deny');
    }
    expect(coverageRules(result).length).toBeLessThanOrEqual(maxRules);
    const { permissions } = repo.readJson('.claude/settings.json');
    for (const [list, rules] of Object.entries(PERSONAL))
      expect(permissions[list].filter((rule) => rules.includes(rule))).toEqual(rules);
  });
  await fc.assert(property, { numRuns: Number(process.env.RUNS ?? 10), endOnFailure: true });
});
