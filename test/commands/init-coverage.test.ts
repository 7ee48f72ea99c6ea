import { rmSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { describe, expect, test } from 'vitest';
import { init } from '../../src/commands/init/index.ts';
import { renderInit } from '../../src/commands/init/text/index.ts';
import {
  byCoverage,
  contents,
  coverageRules,
  INSTRUCTION_ASKS,
  lcov,
  measured,
  REPORT,
  verdicts,
} from '../policy/support.ts';
import { repository } from '../support/repository.ts';

const expectVerdicts = async (repo, wanted) => expect(await verdicts(repo, Object.keys(wanted))).toEqual(wanted);
const linesOf = (result) => renderInit(result, true).map(stripVTControlCharacters);
const summaryOf = (result) => linesOf(result).join(' ').replace(/\s+/g, ' ');
const numbered = (amount, entry) => Object.fromEntries(Array.from({ length: amount }, (_, index) => entry(index)));

describe('reports', () => {
  test('are found in ignored folders of each package, and summed up in one short sentence', async () => {
    const packages = ['a', 'b', 'c', 'd'].map((name) => `packages/${name}`);
    const repo = repository({ '.gitignore': 'coverage/\n' });
    for (const folder of packages) {
      repo.write({
        [`${folder}/package.json`]: {},
        [`${folder}/src/index.ts`]: 'x\n',
        [`${folder}/${REPORT}`]: lcov({ 'src/index.ts': folder.endsWith('d') ? 0 : 100 }),
      });
    }
    expect(summaryOf(await byCoverage(repo))).toContain(
      'Read 4 reports, such as packages/a/coverage/lcov.info (4 of 4 paths mapped).',
    );
    await expectVerdicts(repo, { 'packages/a/src/index.ts': 'allow', 'packages/d/src/index.ts': 'deny' });
  });

  test.each([
    ['is missing', {}],
    ['maps to nothing', { [REPORT]: lcov({ 'elsewhere/other.go': 100 }) }],
  ])('one that %s is an error that gives the command', async (_, report) => {
    const repo = repository({ 'go.mod': 'module example.com/m\n', 'main.go': 'package main\n', ...report });
    const error = await byCoverage(repo).catch((thrown) => thrown);
    expect(JSON.stringify({ ...error, message: error.message })).toContain('go test -coverprofile');
    expect(repo.exists('.claude') || repo.exists('.perms')).toBe(false);
  });

  test('a plain init takes the figures from the lock, with or without a report', async () => {
    const repo = measured({ 'good/a.ts': 90, 'bad/a.ts': 10 });
    await byCoverage(repo);
    repo.write({ [REPORT]: lcov({ 'good/a.ts': 0, 'bad/a.ts': 100 }) });
    expect((await init({ cwd: repo.root })).changes).toEqual([]);
    rmSync(repo.locate('coverage'), { recursive: true });
    expect((await init({ cwd: repo.root })).changes).toEqual([]);
    await expectVerdicts(repo, { 'good/a.ts': 'allow', 'bad/a.ts': 'deny' });
  });

  test('one that measures much less gets a warning, and what it lost asks', async () => {
    const repo = measured({ 'a/a.ts': 90, 'b/b.ts': 90, 'c/c.ts': 90 });
    await byCoverage(repo);
    repo.write({ [REPORT]: lcov({ 'a/a.ts': 90, 'c/c.ts': 90 }) });
    expect((await byCoverage(repo)).warnings.join()).toContain('measures much less');
    await expectVerdicts(repo, { 'a/a.ts': 'allow', 'b/b.ts': 'ask' });
  });

  test('a file that changed after the report gets a warning', async () => {
    const repo = measured({ 'src/a.ts': 90, 'src/b.ts': 90 });
    const later = new Date(Date.now() + 60_000);
    repo.write({ 'src/b.ts': 'changed\n' });
    utimesSync(repo.locate('src/b.ts'), later, later);
    expect((await byCoverage(repo)).warnings).toEqual([expect.stringMatching(/^src\/b\.ts changed after/)]);
  });

  test('a wobble changes nothing, and a real drop does', async () => {
    const repo = measured({ 'src/a.ts': 81 });
    await byCoverage(repo);
    repo.write({ [REPORT]: lcov({ 'src/a.ts': 79 }) });
    const wobbled = await byCoverage(repo);
    expect([wobbled.changes, wobbled.warnings]).toEqual([[], [expect.stringContaining('crossed a threshold')]]);
    repo.write({ [REPORT]: lcov({ 'src/a.ts': 76 }) });
    await byCoverage(repo);
    await expectVerdicts(repo, { 'src/a.ts': 'ask' });
  });
});

describe('verdicts', () => {
  test('change exactly at the thresholds, which flags move', async () => {
    const repo = measured({ 'a.ts': 80, 'b.ts': [799, 1000], 'c.ts': 50, 'd.ts': [499, 1000] });
    await byCoverage(repo);
    await expectVerdicts(repo, { 'a.ts': 'allow', 'b.ts': 'ask', 'c.ts': 'ask', 'd.ts': 'deny' });
    await byCoverage(repo, { allowAt: 79, denyBelow: 0 });
    await expectVerdicts(repo, { 'a.ts': 'allow', 'b.ts': 'allow', 'c.ts': 'ask', 'd.ts': 'ask' });
    await expect(byCoverage(repo, { denyBelow: 90 })).rejects.toThrow('above allow-at');
  });

  test('no average hides a weak or unmeasured file', async () => {
    const good = numbered(9, (index) => [`src/good${index}.ts`, 100]);
    const repo = measured({ ...good, 'src/weak.ts': [0, 2] }, ['src/unseen.ts']);
    await byCoverage(repo);
    await expectVerdicts(repo, { 'src/good0.ts': 'allow', 'src/weak.ts': 'deny', 'src/unseen.ts': 'ask' });
  });

  test('folders are preferred, so new files and files that are not code follow them', async () => {
    const figures = { 'ui/new/a.ts': 90, 'ui/new/b.ts': 95, 'ui/old/a.ts': 0, 'ui/old/b.ts': 10 };
    const repo = measured(figures, ['ui/new/a.css', 'ui/old/a.css', 'ui/old/unseen.ts', 'app/main.go']);
    const result = await byCoverage(repo);
    expect(coverageRules(result, 'allow')).toEqual(['Edit(/ui/new/**)']);
    await expectVerdicts(repo, {
      'ui/new/a.css': 'allow',
      'ui/new/next.ts': 'allow',
      'ui/old/a.ts': 'deny',
      'app/main.go': 'ask',
    });
  });

  test('a test or a well-covered file among weak ones is not denied', async () => {
    const weak = numbered(6, (index) => [`src/weak${index}.ts`, 0]);
    const repo = measured({ ...weak, 'src/good.ts': 90 }, ['src/good.test.ts']);
    await byCoverage(repo, { maxRules: 1 });
    await expectVerdicts(repo, { 'src/good.ts': 'allow', 'src/good.test.ts': 'ask', 'src/weak0.ts': 'ask' });
    await byCoverage(repo, { maxRules: 60 });
    await expectVerdicts(repo, { 'src/good.ts': 'allow', 'src/good.test.ts': 'allow', 'src/weak0.ts': 'deny' });
  });

  test('generated and vendored files earn no rule', async () => {
    const repo = measured({ 'src/a.ts': 90, 'api/a.pb.go': 100, 'api/b.pb.go': 0, 'vendor/x/x.go': 100 });
    expect(coverageRules(await byCoverage(repo))).toEqual([...INSTRUCTION_ASKS, 'Edit(/src/**)']);
  });

  test('pins beat coverage', async () => {
    const repo = measured({ 'src/a.ts': 90, 'src/b.ts': 90, 'old/a.ts': 0, 'old/b.ts': 0, 'old/c.ts': 0 });
    const pins = { 'src/b.ts': 'deny', 'old/a.ts': 'allow', 'old/b.ts': 'ask' };
    repo.write({ '.perms/config.jsonc': { version: 1, pins } });
    await byCoverage(repo);
    await expectVerdicts(repo, { ...pins, 'src/a.ts': 'allow', 'old/c.ts': 'deny' });
  });

  test('the tests of a flat Go repository take one rule', async () => {
    const repo = measured({ 'a.go': 90, 'b.go': 60, 'c.go': 60 }, ['a_test.go', 'b_test.go', 'c_test.go']);
    expect(coverageRules(await byCoverage(repo))).toEqual(['Edit(/**/*_test.go)', ...INSTRUCTION_ASKS, 'Edit(/a.go)']);
  });

  test('no pattern for tests takes in source from a folder that is named like one', async () => {
    const repo = measured({ 'a.go': 60, 'x_test.go/weak.go': 60 }, ['a_test.go', 'b_test.go', 'c_test.go']);
    await byCoverage(repo);
    await expectVerdicts(repo, { 'a_test.go': 'allow', 'x_test.go/weak.go': 'ask' });
  });
});

describe('odd names', () => {
  test.each([
    ['app/[id]/page.ts', 'app/i/page.ts'],
    ['my app/a b.ts', 'my/a.ts'],
    ['src/a*.ts', 'src/ab.ts'],
    ['src/é/日本.ts', 'src/e/日本.ts'],
    ['src/{a,b}.ts', 'src/a.ts'],
    ['!src/#a.ts', 'src/a.ts'],
    ['app/(shop)/page.ts', 'app/shop/page.ts'],
  ])('%s is told from %s', async (odd, plain) => {
    const repo = measured({ [odd]: 100, [plain]: 0 });
    await byCoverage(repo);
    await expectVerdicts(repo, { [odd]: 'allow', [plain]: 'deny' });
    repo.write({ [REPORT]: lcov({ [odd]: 0, [plain]: 100 }) });
    await byCoverage(repo);
    await expectVerdicts(repo, { [odd]: 'deny', [plain]: 'allow' });
  });

  test.each([
    ['src/Util.ts', 'src/util.ts'],
    ['Lib/a.ts', 'lib/a.ts'],
  ])('%s and %s both ask where one is weak', async (good, weak) => {
    const repo = measured({ [good]: 100, [weak]: 0 });
    expect(summaryOf(await byCoverage(repo))).toContain('No rule can single these out');
    await expectVerdicts(repo, { [good]: 'ask', [weak]: 'ask' });
  });

  test('a name that no rule can spell is denied only where that spares its neighbours', async () => {
    const repo = measured({ 'a?.ts': 0, 'ab.ts': 100, 'z?.ts': 0 });
    await byCoverage(repo);
    await expectVerdicts(repo, { 'a?.ts': 'ask', 'ab.ts': 'allow', 'z?.ts': 'deny' });
  });
});

describe('the budget', () => {
  test('goes to the most tested code, and the summary says what it dropped', async () => {
    const repo = measured({ 'big.ts': [300, 300], 'mid.ts': 100, 'small.ts': [20, 20], 'weak.ts': [0, 10] });
    const result = await byCoverage(repo, { maxRules: 2 });
    expect(coverageRules(result)).toEqual(['Edit(/big.ts)', 'Edit(/mid.ts)']);
    expect(result.coverage.dropped).toEqual({ tested: ['small.ts'], weak: ['weak.ts'], tests: [] });
    expect(summaryOf(result)).toContain('so they ask: 1 well-covered file and 1 weak file.');
    await expectVerdicts(repo, { 'small.ts': 'ask', 'weak.ts': 'ask' });
  });

  test('loses no place to a pattern for tests that a folder rule covers', async () => {
    const figures = { 'lib/a.ts': 100, ...numbered(12, (index) => [`file${index}.ts`, 90]) };
    const repo = measured(figures, ['lib/a.test.ts', 'lib/b.test.ts', 'lib/c.test.ts']);
    expect(coverageRules(await byCoverage(repo, { maxRules: 10 }))).toHaveLength(10);
  });

  test('is 60 rules, and their summary fits a screen', async () => {
    const path = (index) => `web/source/components/a-rather-long-folder-name/AnotherLongComponentName${index}.tsx`;
    const result = await byCoverage(measured(numbered(150, (index) => [path(index), [0, 60, 90][index % 3]])));
    expect(coverageRules(result)).toHaveLength(60);
    expect(linesOf(result).filter(({ length }) => length > 100)).toEqual([]);
    expect(linesOf(result).length).toBeLessThanOrEqual(24);
    expect(summaryOf(result)).toMatch(/acceptEdits or auto, it edits \d+ files outside the scope unasked/);
  });
});

describe('history', () => {
  const PROSE_ASKS = { version: 1, byCoverage: { allowProse: false } };

  function withCommits(figures, others, commits) {
    const repo = measured(figures, others);
    for (const [index, paths] of commits.entries()) repo.commit(contents(paths, `${index}\n`));
    return repo;
  }

  test('is replayed, with what would free the most', async () => {
    const repo = withCommits(
      { 'good/a.ts': 90, 'mid/a.ts': 60, 'bad/a.ts': 0 },
      ['CHANGELOG.md'],
      [['good/a.ts'], ['good/a.ts', 'CHANGELOG.md'], ['mid/a.ts'], ['bad/a.ts'], ['bad/a.ts', 'good/a.ts']],
    );
    repo.write({ '.perms/config.jsonc': PROSE_ASKS });
    const result = await byCoverage(repo);
    expect(result.history).toMatchObject({
      commits: 5,
      unattended: 1,
      asked: 2,
      blocked: 2,
      testFirst: { paths: ['bad/a.ts', 'mid/a.ts'], frees: 3 },
      pins: { paths: ['CHANGELOG.md'], frees: 1 },
    });
    expect(summaryOf(result)).toContain('block 40% of the commits. `--deny-below 0`');
    expect(summaryOf(await byCoverage(repo, { denyBelow: 0 }))).not.toContain('--deny-below');
  });

  test('suggests tests only for what can have them', async () => {
    const paths = ['seed.sql', 'eslint.config.mjs', 'manage.py', 'run.sh', 'server.go'];
    const repo = withCommits(
      { 'src/a.ts': 90, 'manage.py': 0 },
      paths,
      paths.map((path) => [path]),
    );
    expect((await byCoverage(repo)).history.testFirst).toEqual({ paths: ['server.go'], frees: 1 });
  });

  test("suggests pins that do not overlap, spare an agent's instructions and free what they promise", async () => {
    const paths = ['docs/changes.md', 'docs/guide.md', 'notes/todo.md', 'notes/AGENTS.md', 'pages/[id]/about.md'];
    const repo = withCommits(
      { 'src/a.ts': 90 },
      paths,
      paths.map((path) => [path]),
    );
    repo.write({ '.perms/config.jsonc': PROSE_ASKS });
    const { pins } = (await byCoverage(repo)).history;
    expect(pins.paths.toSorted()).toEqual(['docs/*.md', 'notes/todo.md', 'pages/[id]/about.md']);
    const pinned = Object.fromEntries(pins.paths.map((glob) => [glob, 'allow']));
    repo.write({ '.perms/config.jsonc': { ...PROSE_ASKS, pins: pinned } });
    expect([pins.frees, (await byCoverage(repo)).history.unattended]).toEqual([4, 4]);
  });

  test('gives a note where it is empty or shallow', async () => {
    const files = { 'src/a.ts': 'x\n', [REPORT]: lcov({ 'src/a.ts': 90 }) };
    expect(summaryOf(await byCoverage(repository(files, { commit: false })))).toContain('too few commits to try');
    const repo = repository(files);
    repo.commit({ 'src/a.ts': 'y\n' });
    const root = join(repo.home, 'shallow');
    repo.git('clone', '-q', '--depth=1', '--no-local', repo.root, root);
    expect(summaryOf(await byCoverage({ root }))).toContain('This clone is shallow');
  });
});

test.each([
  ['no hook', {}, true],
  ['a hook that is commented out', { '.husky/pre-commit': '# perms lint --staged\n' }, true],
  ['husky', { '.husky/pre-commit': 'npx perms lint --staged\n' }, false],
  ['pre-commit', { '.pre-commit-config.yaml': 'repos:\n  - hooks:\n      - id: perms-lint\n' }, false],
  ['a plain git hook', { '.git/hooks/pre-commit': '#!/bin/sh\nexec perms lint --staged\n' }, false],
])('the pre-commit hook is suggested only where it is missing: %s', (_, files, isSuggested) => {
  const repo = measured({ 'src/a.js': 100 });
  repo.write(files);
  const { stdout } = repo.perms(['init', '--by-coverage']);
  expect([stdout.includes('Commit the files'), stdout.includes('pre-commit hook')]).toEqual([true, isSuggested]);
});
