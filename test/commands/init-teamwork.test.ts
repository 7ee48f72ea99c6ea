import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { checkInit } from '../../src/commands/init/check.ts';
import { init } from '../../src/commands/init/index.ts';
import { byCoverage, contents, lcov, measured, REPORT, verdicts } from '../policy/support.ts';
import { PROJECT_ROOT, repository } from '../support/repository.ts';

const SETTINGS = '.claude/settings.json';
const LOCK = '.perms/lock.json';
const FIGURES = {
  'src/core/a.ts': 100,
  'src/core/b.ts': 100,
  'src/util/c.ts': 100,
  'src/util/d.ts': 100,
  'src/old/e.ts': 0,
};

describe('formatters', () => {
  test.each([{}, { formatter: { indentStyle: 'space', indentWidth: 4, lineWidth: 60 } }])(
    'the real Biome passes all that init wrote, with %j',
    async (config) => {
      const repo = measured(FIGURES);
      repo.write({ 'biome.json': config, [SETTINGS]: { permissions: { allow: ['Bash(make docs)'] } } });
      const biome = (...args) =>
        spawnSync(join(PROJECT_ROOT, 'node_modules/.bin/biome'), args, { cwd: repo.root, encoding: 'utf8' });
      biome('format', '--write', '.');
      await byCoverage(repo, { agent: 'all' });
      const { status, stderr } = biome('format', '.');
      expect(status, stderr).toBe(0);
    },
  );

  test('Prettier is kept out of .perms, and its style is used elsewhere, until --remove', async () => {
    const repo = repository({ '.prettierrc': 'useTabs: true\n', 'a.ts': '' });
    await init({ cwd: repo.root, agent: 'all' });
    expect(repo.readJson('.perms/.prettierrc').requirePragma).toBe(true);
    expect(repo.read(SETTINGS)).toMatch(/^\{\n\t"permissions": \{\n\t\t"/);
    expect(repo.read('.claude/rules/perms.md')).toContain('<!-- prettier-ignore-start -->');
    repo.perms(['init', '--remove']);
    expect(repo.git('status', '--porcelain')).toBe('');
  });

  test('files that were only reformatted are no drift, and stay as they are', async () => {
    const repo = measured(FIGURES);
    await byCoverage(repo, { agent: 'all' });
    for (const path of [SETTINGS, LOCK]) repo.write({ [path]: `${JSON.stringify(repo.readJson(path), null, 8)}\n` });
    repo.write({ '.claude/rules/perms.md': repo.read('.claude/rules/perms.md').replace(/^- /gm, '* ') });
    repo.commit();
    expect((await checkInit({ cwd: repo.root })).drift).toEqual([]);
    expect((await init({ cwd: repo.root })).changes).toEqual([]);
  });
});

describe('two branches that each add a weak file', () => {
  async function merged(one, two, edit = () => {}) {
    const repo = measured(FIGURES);
    repo.write({ [SETTINGS]: { permissions: { allow: ['Bash(make docs)'] } } });
    await byCoverage(repo);
    repo.commit();
    for (const [name, path] of Object.entries({ one, two })) {
      repo.git('switch', '-q', '-c', name, 'main');
      repo.commit(contents([path], `run('${name}');\n`));
      repo.write({ [REPORT]: lcov({ ...FIGURES, [path]: 20 }) });
      await byCoverage(repo);
      edit(repo, name);
      repo.commit();
    }
    try {
      repo.git('merge', '-q', '--no-edit', 'one');
    } catch {}
    return { repo, conflicts: repo.git('diff', '--name-only', '--diff-filter=U').split('\n').filter(Boolean) };
  }

  test('merge cleanly from different folders', async () => {
    const { repo, conflicts } = await merged('src/core/x.ts', 'src/util/y.ts');
    expect(conflicts).toEqual([]);
    expect((await checkInit({ cwd: repo.root })).drift).toEqual([]);
  });

  test("conflict in one folder, and init keeps both figures and people's rules", async () => {
    const { repo, conflicts } = await merged('src/core/x.ts', 'src/core/y.ts');
    expect(conflicts).toContain(LOCK);
    expect((await init({ cwd: repo.root })).warnings.join()).toContain('conflicts are settled');
    expect(Object.values(await verdicts(repo, ['src/core/x.ts', 'src/core/y.ts']))).toEqual(['deny', 'deny']);
    expect(repo.readJson(SETTINGS).permissions.allow).toContain('Bash(make docs)');
    repo.commit();
    expect((await checkInit({ cwd: repo.root })).drift).toEqual([]);
  });

  test("leave a conflict between people's own rules to them, and nothing is written", async () => {
    const { repo } = await merged('src/core/x.ts', 'src/core/y.ts', (each, name) =>
      each.write({ [SETTINGS]: each.read(SETTINGS).replace('make docs', `make ${name}`) }),
    );
    const before = repo.git('diff');
    await expect(init({ cwd: repo.root })).rejects.toThrow('a merge conflict in what people wrote');
    expect(repo.git('diff')).toBe(before);
  });
});

describe('what to do next', () => {
  async function withHistory() {
    const figures = { ...FIGURES, 'old/busy.ts': 60, 'old/quiet.ts': 70, 'bench/time.ts': 0 };
    const repo = measured(figures, ['package.json']);
    for (const n of [1, 2, 3]) repo.commit({ 'old/busy.ts': `run(${n});\n` });
    repo.commit({ 'src/old/e.ts': 'run();\n' });
    repo.write({ 'package.json': '{}' });
    repo.git('commit', '-qam', 'Bump', '--author', 'dependabot[bot] <1+dependabot[bot]@users.noreply.github.com>');
    repo.write({ [REPORT]: lcov(figures) });
    return repo;
  }

  test('files are ranked by the commits of people that they would free', async () => {
    const { history, coverage } = await byCoverage(await withHistory());
    expect(history).toMatchObject({ commits: 4, bots: 1 });
    expect(coverage.toTest.map(({ path, frees, lines }) => [path, frees, lines.needed])).toEqual([
      ['old/busy.ts', 3, 20],
      ['src/old/e.ts', 1, 80],
      ['old/quiet.ts', 0, 10],
    ]);
  });

  test('the summary for both agents fits one screen, and --verbose has the rest', async () => {
    const repo = await withHistory();
    const { stdout } = repo.perms(['init', '--by-coverage', '--agent', 'all']);
    expect(stdout.trimEnd().split('\n').length).toBeLessThanOrEqual(24);
    expect(stdout).toContain('old/busy.ts: 20 lines to 80%, frees 3 commits');
    expect(repo.perms(['init', '--verbose']).stdout).toContain('Gates');
  });

  test('constants that a report finds unloaded stay weak, unless the file is named for them', async () => {
    const figures = { 'a/prices.ts': [0, 1], 'b/constants.ts': [0, 1], 'c/shapes.ts': [0, 1] };
    const repo = measured(figures);
    repo.write({ ...contents(Object.keys(figures), 'export const a = 1;\n'), 'c/shapes.ts': 'export type A = 1;\n' });
    const { coverage } = await byCoverage(repo);
    expect(coverage.toTest.map(({ path }) => path)).toEqual(['a/prices.ts']);
  });
});
