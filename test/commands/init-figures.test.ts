import { describe, expect, test } from 'vitest';
import { checkInit } from '../../src/commands/init/check.ts';
import { init } from '../../src/commands/init/index.ts';
import { coverageFigures } from '../../src/policy/figures.ts';
import { byCoverage, contents, lcov, REPORT, verdicts } from '../policy/support.ts';
import { memorySnapshot } from '../support/memory.ts';
import { repository } from '../support/repository.ts';
import { schemaErrors } from '../support/schemas.ts';

const FIGURES = { 'src/core/a.ts': 100, 'src/core/b.ts': 100, 'src/util/c.ts': 90, 'old/e.ts': 10, 'old/f.ts': 0 };
const CONFIG = '.perms/config.jsonc';
const expectVerdicts = async (repo, wanted) => expect(await verdicts(repo, Object.keys(wanted))).toEqual(wanted);
const check = (repo, options = {}) => checkInit({ cwd: repo.root, ...options });

async function scoped(options = {}, figures = FIGURES) {
  // Git pairs files by their text, so each has its own.
  const files = Object.keys(figures).map((path) => [path, `run('${path}');\n`]);
  const repo = repository({ '.gitignore': 'coverage/\n', ...Object.fromEntries(files) });
  repo.write({ [REPORT]: lcov(figures) });
  await byCoverage(repo, options);
  repo.commit();
  return repo;
}

function move(repo, from, to) {
  repo.git('mv', from, to);
  repo.commit();
}

function shallowClone(repo) {
  const root = repo.locate('~/clone');
  repo.git('clone', '-q', '--depth=1', `file://${repo.root}`, root);
  return { root };
}

describe('a grade follows', () => {
  test('committed and staged renames in a chain, which are drift until then, and a stale report agrees', async () => {
    const repo = await scoped();
    move(repo, 'old', 'src/core/old');
    repo.git('mv', 'src/core/old/e.ts', 'src/core/renamed.ts');
    expect((await check(repo)).drift).not.toEqual([]);
    expect((await check(repo, { byCoverage: [] })).regraded).toEqual([]);
    await init({ cwd: repo.root });
    await expectVerdicts(repo, {
      'src/core/renamed.ts': 'deny',
      'src/core/old/f.ts': 'deny',
      'src/core/a.ts': 'allow',
    });
    repo.commit();
    expect((await byCoverage(repo)).changes).toEqual([]);
  });

  test('a file whose path another has taken, and only once', async () => {
    const repo = await scoped();
    move(repo, 'src/core/a.ts', 'spare.ts');
    move(repo, 'old/e.ts', 'src/core/a.ts');
    move(repo, 'spare.ts', 'old/e.ts');
    await init({ cwd: repo.root });
    await expectVerdicts(repo, { 'src/core/a.ts': 'deny', 'old/e.ts': 'allow' });
    expect((await init({ cwd: repo.root })).changes).toEqual([]);
  });

  test('its folder, though the file was rewritten and the lock committed later', async () => {
    const repo = await scoped();
    repo.git('mv', 'old', 'src/core/old');
    repo.commit({ 'src/core/old/e.ts': 'quite(other, code);\n' });
    repo.commit({ '.perms/lock.json': `${repo.read('.perms/lock.json')}\n` });
    await init({ cwd: repo.root });
    expect((await check(repo, { byCoverage: [] })).drift).toEqual([]);
    await expectVerdicts(repo, { 'src/core/old/e.ts': 'deny' });
  });

  test('a report in which every path is stale', async () => {
    const repo = await scoped({}, { 'a.ts': 0 });
    move(repo, 'a.ts', 'b.ts');
    await byCoverage(repo);
    await expectVerdicts(repo, { 'b.ts': 'deny' });
  });
});

describe('--check', () => {
  test('lets new and deleted files wait for a report, in a shallow clone too', async () => {
    const repo = await scoped({ agent: 'all', sandbox: true });
    repo.git('rm', '-q', 'src/util/c.ts', 'old/e.ts');
    repo.commit(contents(['src/core/new.ts', 'old/f.test.ts', 'docs/guide.md', 'fresh/x.ts'], 'run();\n'));
    const result = await check(shallowClone(repo));
    expect([result.drift, schemaErrors('init-check', result)]).toEqual([[], []]);
    expect(result.unmeasured).toContain('src/core/new.ts');
    expect((await check(repo, { byCoverage: [] })).drift).not.toEqual([]);
  });

  test('still finds all else beside a new file', async () => {
    const repo = await scoped({ agent: 'all' }, { ...FIGURES, 'mid/m.ts': 55 });
    repo.commit({ 'src/core/new.ts': 'run();\n' });
    const replaced = (path, from, to) => ({ [path]: repo.read(path).replace(from, to) });
    for (const change of [
      { 'src/core/main.tf': 'resource "a" "b" {}\n' },
      { '.husky/pre-commit': 'npm test\n' },
      { 'src/core/Makefile': 'all:\n' },
      { 'src/core/a/b/c/d/e/f/g/deep.ts': 'run();\n' },
      { 'AGENTS.md': '' },
      { [CONFIG]: { version: 1, agents: ['claude', 'codex'], byCoverage: { allowAt: 50 } } },
      replaced('.claude/settings.json', /"Edit\(\/old\/\*\*\)"/, '"Edit(/older/**)"'),
      replaced('.codex/config.toml', /^default_permissions.*$/m, ''),
    ]) {
      repo.write(change);
      repo.git('add', '-A');
      expect((await check(repo)).drift, Object.keys(change)[0]).not.toEqual([]);
      repo.git('reset', '-q', '--hard');
    }
    expect((await check(repo)).drift).toEqual([]);
  });

  test.each([
    ['a weak file that moved under an allow', (repo) => move(repo, 'old/e.ts', 'src/core/e.ts')],
    ['a higher denyBelow', (repo) => repo.commit({ [CONFIG]: { version: 1, byCoverage: { denyBelow: 60 } } })],
  ])('finds %s with no history', async (_, change) => {
    const repo = await scoped({}, { ...FIGURES, 'mid/m.ts': 55 });
    change(repo);
    expect((await check(shallowClone(repo))).drift).not.toEqual([]);
  });
});

describe('a collapse', () => {
  /** Of `files` at 90%, the first ones now have these figures. Null is one that the report lacks. */
  function follow(files, now, added = 0) {
    const paths = Array.from({ length: files + added }, (_, index) => `src/${index}.ts`);
    const fresh = paths.flatMap((path, index) => {
      const covered = index >= files ? 0 : index < now.length ? now[index] : 90;
      return covered === null ? [] : [[path, { covered, total: 100 }]];
    });
    const config = { version: 1, byCoverage: {} };
    return coverageFigures(
      { snapshot: memorySnapshot(contents(paths)), coverage: { files: new Map(fresh), warnings: [] } },
      { config, ownConfig: config, lockedCoverage: new Map(paths.slice(0, files).map((path) => [path, [90, 100]])) },
    );
  }

  test.each([
    [4, [0, 0, 0], '3 of 4 covered files fell'],
    [200, Array(71).fill(35), 'from 90% to 35%'],
    [10, Array(6).fill(null), 'lacks 6 of the 10'],
  ])('among %i files is refused', async (files, now, said) => {
    await expect(follow(files, now)).rejects.toThrow(new RegExp(`partial.*${said}`));
  });

  test.each([
    ['a fall in a few files', 10, [0, 0, 0, 0], 0],
    ['a fall in one package of many', 200, Array(20).fill(0), 0],
    ['a slight fall everywhere', 20, Array(20).fill(70), 0],
    ['new untested code', 5, [], 50],
  ])('is not %s', async (_, files, now, added) => {
    expect((await follow(files, now, added)).figures.size).toBe(files + added);
  });

  test('writes nothing until it is accepted, and --check names it too', async () => {
    const repo = await scoped();
    repo.write({ [REPORT]: lcov({ ...FIGURES, 'src/core/a.ts': 20, 'src/core/b.ts': 0, 'src/util/c.ts': 0 }) });
    await expect(byCoverage(repo)).rejects.toThrow('partial');
    await expect(check(repo, { byCoverage: [] })).rejects.toThrow('partial');
    expect(repo.git('status', '--porcelain')).toBe('');
    expect((await check(repo, { byCoverage: [], acceptDrop: true })).regraded).toHaveLength(3);
    await byCoverage(repo, { acceptDrop: true });
    await expectVerdicts(repo, { 'src/util/c.ts': 'deny' });
  });
});
