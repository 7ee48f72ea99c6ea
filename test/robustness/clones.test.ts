import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { diff } from '../../src/commands/diff/index.ts';
import { init } from '../../src/commands/init/index.ts';
import { remove } from '../../src/commands/init/remove.ts';
import { repository } from '../support/repository.ts';
import { COMMANDS, contentsOf, PROJECT, refusalOf, SETTINGS } from './support.ts';

/** The commands that refuse, with their messages. */
async function refusals(cwd) {
  const found = {};
  for (const [name, run] of Object.entries(COMMANDS)) found[name] = await refusalOf(() => run(cwd));
  return found;
}

const all = (message, names = Object.keys(COMMANDS)) =>
  Object.fromEntries(names.map((name) => [name, expect.stringMatching(message)]));

function clone(repo, ...options) {
  repo.git('config', 'uploadpack.allowFilter', 'true');
  repo.git('clone', '-q', ...options, `file://${repo.root}`, repo.locate('~/clone'));
  return repo.locate('~/clone');
}

test('outside a repository, and without git', async () => {
  const repo = repository(PROJECT);
  expect(repo.perms(['lint'], { env: { PATH: repo.home } }).stderr).toContain('git is not installed');
  rmSync(repo.locate('.git'), { recursive: true });
  expect(await refusals(repo.root)).toEqual(all(/not in a git repository/));
});

test('before the first commit, only diff has nothing to go on', async () => {
  expect(await refusals(repository(PROJECT, { commit: false }).root)).toEqual(all(/no commit/, ['diff']));
});

test('a shallow clone works, and says when it lacks the base', async () => {
  const repo = repository(PROJECT);
  repo.commit({ a: '' });
  const cwd = clone(repo, '--depth=1');
  expect(await refusals(cwd)).toEqual({});
  expect(await refusalOf(() => diff({ cwd, base: 'HEAD~1' }))).toContain('--unshallow');
});

test.each(['blob:none', 'tree:0'])('a partial clone (%s) gives the result of a full one', async (filter) => {
  const repo = repository(PROJECT);
  repo.commit({ [SETTINGS]: {} });
  const compare = async (cwd) => (await diff({ cwd, base: 'HEAD~1', head: 'HEAD' })).changes;
  const whole = await compare(repo.root);
  expect(whole).not.toEqual([]);
  expect(await compare(clone(repo, `--filter=${filter}`))).toEqual(whole);
});

test('a partial clone that cannot get a file says so, and does not take it for absent', async () => {
  const repo = repository(PROJECT);
  repo.commit({ [SETTINGS]: {} });
  const cwd = clone(repo, '--filter=blob:none');
  rmSync(repo.root, { recursive: true });
  expect(await refusalOf(() => diff({ cwd, base: 'HEAD~1' }))).toMatch(/partial clone/);
});

test('a sparse checkout gets the rules of a full one', async () => {
  const [full, sparse] = [repository(PROJECT), repository(PROJECT)];
  sparse.git('sparse-checkout', 'set', '.claude', 'src');
  expect((await diff({ cwd: sparse.root })).summary.changedFiles).toBe(0);
  for (const { root } of [full, sparse]) await init({ cwd: root });
  expect(full.read(SETTINGS)).toContain('ship');
  expect(sparse.read(SETTINGS)).toBe(full.read(SETTINGS));
});

test.each([SETTINGS, '.codex/rules/team.rules'])('a sparse checkout that leaves out %s is refused', async (path) => {
  const repo = repository({ [path]: '', 'src/cart/index.js': '', 'lcov.info': PROJECT['lcov.info'] });
  repo.git('sparse-checkout', 'set', 'src');
  expect(await refusals(repo.root)).toMatchObject(all(/git sparse-checkout add/, ['lint', 'explain', 'diff', 'init']));
  expect(repo.git('status', '--porcelain')).toBe('');
});

test('a submodule works checked out or not, and from inside is a repository of its own', async () => {
  const [repo, library] = [repository(PROJECT), repository({ 'index.js': '' })];
  repo.git('-c', 'protocol.file.allow=always', 'submodule', 'add', '-q', library.root, 'src/library');
  repo.commit();
  expect(await refusals(clone(repo))).toEqual({});
  expect(await refusals(repo.root)).toEqual({});
  await init({ cwd: repo.locate('src/library') });
  expect(repo.exists('src/library/.perms/lock.json')).toBe(true);
});

test('settings that a submodule holds are never taken for absent', async () => {
  const [repo, shared] = [repository({ a: '' }), repository({ 'settings.json': PROJECT[SETTINGS] })];
  repo.git('-c', 'protocol.file.allow=always', 'submodule', 'add', '-q', shared.root, '.claude');
  repo.commit();
  expect((await COMMANDS.explain(repo.root)).results).toContainEqual(expect.objectContaining({ verdict: 'deny' }));
  expect((await diff({ cwd: repo.root, base: 'HEAD~1', head: 'HEAD' })).summary.narrows).toBeGreaterThan(0);
  expect(await refusalOf(() => diff({ cwd: clone(repo), base: 'HEAD~1' }))).toMatch(/git submodule update/);
});

test.each(['config.jsonc', 'lock.json'])('a %s from a newer release is refused and left alone', async (name) => {
  const repo = repository({ ...PROJECT, [`.perms/${name}`]: { version: 2, future: true } });
  const before = contentsOf(repo.root);
  expect(await refusals(repo.root)).toMatchObject(all(/upgrade perms/, ['lint', 'init']));
  await refusalOf(() => remove({ cwd: repo.root }));
  expect(contentsOf(repo.root)).toEqual(before);
});
