import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { diff } from '../../src/commands/diff/index.ts';
import { repository } from '../support/repository.ts';
import { schemaErrors } from '../support/schemas.ts';

const SETTINGS = '.claude/settings.json';
const SCOPE = { allow: ['Edit(/src/**)', 'Edit(/test/**)'], deny: ['Edit(/billing/**)'] };
const FILES = {
  'src/a.js': 'a\n',
  'lib/b.js': 'b\n',
  'billing/pay.js': 'pay\n',
  'billing/tax.js': 'tax\n',
  'test/a.test.js': 'one\n',
  'test/b.test.js': 'two\n',
};

function branched(files = { [SETTINGS]: { permissions: SCOPE } }) {
  const repo = repository({ ...FILES, ...files });
  repo.git('switch', '-qc', 'work');
  return repo;
}

const straysOf = ({ outOfScope }) =>
  outOfScope.map(({ path, status, holds }) => `${status} ${path} ${holds[0].verdict}`);

test("changed, new, deleted and renamed files are held against the base's scope, not their own", async () => {
  const repo = branched();
  repo.git('mv', 'billing/tax.js', 'src/tax.js');
  repo.git('rm', '-q', 'billing/pay.js');
  repo.commit({ 'src/a.js': 'fine\n', [SETTINGS]: { permissions: { allow: ['Edit'] } } });
  repo.write({ 'lib/b.js': 'unstaged\n', 'lib/é new.js': 'untracked\n', 'src/new.js': 'fine too\n' });
  const result = await diff({ cwd: repo.locate('src') });
  expect(straysOf(result)).toEqual([
    'modified .claude/settings.json ask',
    'deleted billing/pay.js deny',
    'modified lib/b.js ask',
    'added lib/é new.js ask',
    'renamed src/tax.js deny',
  ]);
  expect(result.outOfScope[1].holds[0].cause).toMatchObject({ text: 'Edit(/billing/**)', side: 'base' });
  expect(result.changes[0].effect).toBe('widens');
  expect(schemaErrors('diff', result)).toEqual([]);
  expect(straysOf(await diff({ cwd: repo.root, head: 'work' }))).toHaveLength(3);
});

test('later work on the main branch and ignored files are no part of the change', async () => {
  const repo = branched({ [SETTINGS]: { permissions: SCOPE }, '.gitignore': '*.local.json\n' });
  repo.git('switch', '-q', 'main');
  repo.commit({ [SETTINGS]: {}, 'billing/pay.js': 'later\n' });
  repo.git('switch', '-q', 'work');
  repo.write({ '.claude/settings.local.json': { permissions: { allow: ['Bash'] } } });
  expect(await diff({ cwd: repo.root })).toMatchObject({ changes: [], summary: { changedFiles: 0 } });
});

test.each([
  ['has no settings', {}, [], 'no agent settings'],
  [
    'allows nothing',
    { [SETTINGS]: { permissions: { deny: SCOPE.deny } } },
    ['modified billing/pay.js deny'],
    'no edit without asking',
  ],
  ['does not load', { [SETTINGS]: '{,}' }, [], 'do not load'],
])('a base that %s says so', async (_name, files, expected, note) => {
  const repo = branched(files);
  repo.write({ 'lib/b.js': 'x\n', 'billing/pay.js': 'x\n' });
  const result = await diff({ cwd: repo.root });
  expect(straysOf(result)).toEqual(expected);
  expect(result.notes.join()).toContain(note);
});

test("one agent's loose settings do not hide what another's forbid", async () => {
  const repo = branched({
    [SETTINGS]: { permissions: SCOPE },
    '.codex/config.toml': 'sandbox_mode = "workspace-write"\n',
  });
  repo.write({ 'lib/b.js': 'x\n' });
  expect(straysOf(await diff({ cwd: repo.root }))).toEqual(['modified lib/b.js ask']);
});

test('unmeasured source under a coverage allow and lost tests are listed', async () => {
  const covered = ['src/a.js', 'src/c.js', 'src/d.js'];
  const repo = repository({
    ...FILES,
    ...Object.fromEntries(covered.map((path) => [path, `${path}\n`])),
    'coverage/lcov.info': covered.map((path) => `SF:${path}\nDA:1,1\nend_of_record\n`).join(''),
  });
  expect(repo.perms(['init', '--by-coverage', '--agent', 'all']).status).toBe(0);
  repo.commit();
  repo.git('mv', 'src/c.js', 'src/moved.js');
  repo.git('mv', 'test/b.test.js', 'test/moved.test.js');
  rmSync(repo.locate('test/a.test.js'));
  repo.write({ 'src/new.js': 'new\n', 'src/new.test.js': 'test\n', 'src/notes.md': 'notes\n' });
  const result = await diff({ cwd: repo.root });
  expect(result.unmeasured.map(({ path }) => path)).toEqual(['src/new.js']);
  expect(result).toMatchObject({ deletedTests: ['test/a.test.js'], outOfScope: [], changes: [] });
  expect(schemaErrors('diff', result)).toEqual([]);
});

test('each gate fails on its own finding only', () => {
  const repo = branched();
  repo.write({ 'billing/pay.js': 'x\n' });
  const plain = repo.perms(['diff', '--fail-on', 'widening']);
  expect(plain.status).toBe(0);
  expect(plain.stdout).toContain('No change in what the agent may do. 1 changed file out of scope.');
  expect(repo.perms(['diff', '--fail-on', 'widening,out-of-scope']).status).toBe(1);
  repo.write({ [SETTINGS]: '{ "permissions": { "deny": ["Edit(/billing/**)",] } }' });
  const gated = repo.perms(['diff', '--fail-on', 'widening', '--format', 'markdown']);
  expect(gated.status).toBe(1);
  expect(gated.stdout).toMatch(/^<!-- perms diff -->\n.*\*\*Widens\.\*\*/s);
  expect(repo.perms(['diff', '--fail-on', 'widen']).status).toBe(2);
});

test('the advice for a shallow clone works', async () => {
  const repo = branched();
  repo.commit({ 'billing/pay.js': 'x\n' });
  repo.git('switch', '-q', 'main');
  const cwd = repo.locate('~/clone');
  repo.git('clone', '-q', '--depth=1', '--branch=work', `file://${repo.root}`, cwd);
  const { help } = await diff({ cwd }).catch((error) => error);
  expect((await diff({ cwd, base: 'HEAD~1' }).catch((error) => error)).help).toContain(
    '`git fetch --unshallow origin`',
  );
  repo.git('-C', cwd, .../`git (.*?)`/.exec(help)[1].split(' '));
  expect(await diff({ cwd })).toMatchObject({ base: { ref: 'origin/main' }, summary: { outOfScope: 1 } });
});

test("the remote's default branch is the base, whatever its name", async () => {
  const repo = branched();
  const cwd = repo.locate('~/clone');
  repo.git('clone', '-q', repo.root, cwd);
  expect((await diff({ cwd })).base.ref).toBe('origin/work');
});

test('what cannot be compared is refused by name', async () => {
  await expect(diff({ cwd: repository({}, { commit: false }).root })).rejects.toThrow('no commit to compare with');
  const repo = branched();
  await expect(diff({ cwd: repo.root, base: '--output=x' })).rejects.toThrow('no commit or branch "--output=x"');
  await expect(diff({ cwd: repo.root, base: 'main..work' })).rejects.toThrow('is a range');
  repo.git('branch', '-m', 'main', 'stable');
  await expect(diff({ cwd: repo.root })).rejects.toThrow('no main, master or trunk');
});
