import { expect, test } from 'vitest';
import { explain } from '../../src/commands/explain/index.ts';
import { checkInit } from '../../src/commands/init/check.ts';
import { init } from '../../src/commands/init/index.ts';
import { renderInit } from '../../src/commands/init/text/index.ts';
import { repository } from '../support/repository.ts';
import { schemaErrors } from '../support/schemas.ts';

const [SETTINGS, LOCAL] = ['.claude/settings.json', '.claude/settings.local.json'];
const FILES = { 'billing/a.js': '', 'other/b.js': '', 'lcov.info': 'SF:billing/a.js\nDA:1,1\nend_of_record\n' };

const modeIn = (repo, file = SETTINGS) => repo.readJson(file).permissions.defaultMode;

test.each([
  [{}, undefined],
  [{ unattended: true }, undefined],
  [{ local: true }, undefined],
  [{ byCoverage: ['lcov.info'] }, undefined],
  [{ byFeature: ['billing'] }, undefined],
  [{ byCoverage: ['lcov.info'], maxRules: 1 }, 'default'],
  [{ byFeature: ['billing'], maxRules: 1 }, 'default'],
  [{ byCommits: 'HEAD~1..HEAD', maxRules: 1 }, 'default'],
  [{ byFeature: ['billing'], unattended: true }, 'default'],
  [{ byFeature: ['billing'], local: true, maxRules: 1 }, 'default'],
])('with %j the mode is %s, and the summary says so', async (options, mode) => {
  const repo = repository(FILES);
  repo.commit({ 'billing/a.js': 'a();\n' });
  const result = await init({ cwd: repo.root, ...options });
  expect([modeIn(repo, options.local ? LOCAL : SETTINGS), result.agents[0].mode]).toEqual([mode, mode]);
  expect(renderInit(result).join(' ').includes('Starts in default mode')).toBe(mode !== undefined);
  expect(schemaErrors('init', result)).toEqual([]);
});

test.each(['acceptEdits', 'bypassPermissions'])('ask rules that fit the budget hold the scope in %s', async (mode) => {
  const repo = repository({ ...FILES, '.github/workflows/ci.yml': '' });
  await init({ cwd: repo.root, byCoverage: ['lcov.info'] });
  const calls = ['billing/a.js', 'other/b.js', 'other/new.js', '.github/new.js'].map((edit) => ({ edit }));
  const { results } = await explain({ cwd: repo.root, calls, agent: 'claude', mode });
  expect(results.map(({ verdict }) => verdict)).toEqual(['allow', 'ask', 'ask', 'ask']);
  expect((await init({ cwd: repo.root })).changes).toEqual([]);
});

test('over the budget, the summary says what is open and how to close it', async () => {
  const { root } = repository(FILES);
  const result = await init({ cwd: root, byCoverage: ['lcov.info'], maxRules: 1 });
  expect(renderInit(result).join(' ').replace(/\s+/g, ' ')).toContain(
    '1 file outside the scope unasked; `--unattended`',
  );
  expect(result.agents[0].losses.map(({ message }) => message).join()).toContain('takes 1 more ask rule,');
});

test('the mode that init wrote goes with the scope', async () => {
  const repo = repository(FILES);
  await init({ cwd: repo.root, byFeature: ['billing'], maxRules: 1 });
  await init({ cwd: repo.root, byFeature: false });
  expect(modeIn(repo)).toBeUndefined();
});

test.each(['default', 'acceptEdits'])("a person's own %s stays, and matters only to a scope", async (defaultMode) => {
  const repo = repository({ ...FILES, [SETTINGS]: { permissions: { defaultMode } } });
  const scoped = await init({ cwd: repo.root, byFeature: ['billing'], maxRules: 1 });
  expect(scoped.warnings.join().includes('defeated by the mode')).toBe(defaultMode === 'acceptEdits');
  expect((await init({ cwd: repo.root, byFeature: false })).warnings).toEqual([]);
  expect(await checkInit({ cwd: repo.root })).toMatchObject({ drift: [], warnings: [] });
  expect(modeIn(repo)).toBe(defaultMode);
});
