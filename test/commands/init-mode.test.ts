import { expect, test } from 'vitest';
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
  [{ byCoverage: ['lcov.info'] }, 'default'],
  [{ byFeature: ['billing'] }, 'default'],
  [{ byCommits: 'HEAD~1..HEAD' }, 'default'],
  [{ byFeature: ['billing'], unattended: true }, 'default'],
  [{ byFeature: ['billing'], local: true }, 'default'],
])('with %j the mode is %s, and the summary says so', async (options, mode) => {
  const repo = repository(FILES);
  repo.commit({ 'billing/a.js': 'a();\n' });
  const result = await init({ cwd: repo.root, ...options });
  expect([modeIn(repo, options.local ? LOCAL : SETTINGS), result.agents[0].mode]).toEqual([mode, mode]);
  expect(renderInit(result).join(' ').includes('Starts in default mode')).toBe(mode !== undefined);
  expect(schemaErrors('init', result)).toEqual([]);
});

test('the mode that init wrote goes with the scope', async () => {
  const repo = repository(FILES);
  await init({ cwd: repo.root, byFeature: ['billing'] });
  await init({ cwd: repo.root, byFeature: false });
  expect(modeIn(repo)).toBeUndefined();
});

test.each(['default', 'acceptEdits'])("a person's own %s stays, and matters only to a scope", async (defaultMode) => {
  const repo = repository({ ...FILES, [SETTINGS]: { permissions: { defaultMode } } });
  const scoped = await init({ cwd: repo.root, byFeature: ['billing'] });
  expect(scoped.warnings.join().includes('defeated by the mode')).toBe(defaultMode === 'acceptEdits');
  expect((await init({ cwd: repo.root, byFeature: false })).warnings).toEqual([]);
  expect(await checkInit({ cwd: repo.root })).toMatchObject({ drift: [], warnings: [] });
  expect(modeIn(repo)).toBe(defaultMode);
});
