// A third agent needs one folder and one place in the list. Every command then serves it.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { AGENTS } from '../../../src/agents/index.ts';
import { diff } from '../../../src/commands/diff/index.ts';
import { explain } from '../../../src/commands/explain/index.ts';
import { checkInit } from '../../../src/commands/init/check.ts';
import { init } from '../../../src/commands/init/index.ts';
import { remove } from '../../../src/commands/init/remove.ts';
import { lint } from '../../../src/commands/lint/index.ts';
import { repository } from '../../support/repository.ts';
import { toy } from './index.ts';

beforeAll(() => void AGENTS.push(toy));
afterAll(() => void AGENTS.pop());

const SETTINGS = '.toy/settings.json';
const FILES = { 'deploy/main.tf': '', 'src/a.ts': '', '.env': 'A=1\n' };

test('init writes its settings, checks them and takes them out again', async () => {
  const repo = repository(FILES);
  const cwd = repo.root;
  await init({ cwd, agent: 'toy' });
  expect(repo.readJson(SETTINGS).deny).toEqual(expect.arrayContaining(['edit deploy/**', 'edit .toy/**']));
  const calls = [{ edit: 'deploy/main.tf' }, { read: '.env' }, { bash: 'git push' }, { bash: 'git add .' }];
  const { results } = await explain({ cwd, calls });
  expect(results.map(({ agent, verdict }) => `${agent} ${verdict}`)).toEqual([
    'toy deny',
    'toy deny',
    'toy ask',
    'toy allow',
  ]);
  expect((await lint({ cwd })).findings).toEqual([]);
  expect((await checkInit({ cwd })).drift).toEqual([]);
  await remove({ cwd });
  expect(repo.exists(SETTINGS)).toBe(false);
});

test('lint finds what its settings leave open, and a file that does not load', async () => {
  const repo = repository({ ...FILES, [SETTINGS]: { allow: ['edit **'] } });
  const found = async () => (await lint({ cwd: repo.root })).findings.map(({ agent, check }) => `${agent} ${check}`);
  expect(await found()).toEqual(expect.arrayContaining(['toy missing-deploy-deny', 'toy readable-secret']));
  repo.write({ [SETTINGS]: '{' });
  expect(await found()).toContain('toy invalid-syntax');
});

test('diff reports a deny that turns into an allow of everything', async () => {
  const repo = repository({ ...FILES, [SETTINGS]: { deny: ['edit deploy/**'] } });
  repo.commit({ [SETTINGS]: { allow: ['edit **', 'bash *'] } });
  const { changes } = await diff({ cwd: repo.root, base: 'HEAD~1' });
  expect(changes.length).toBeGreaterThan(0);
  expect(changes.map(({ agent, effect }) => `${agent} ${effect}`)).toEqual(changes.map(() => 'toy widens'));
  expect(JSON.stringify(changes)).toContain('deploy/main.tf');
});
