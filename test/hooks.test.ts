import { spawnSync } from 'node:child_process';
import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { BIN, PROJECT_ROOT, repository } from './support/repository.ts';

const SETTINGS = '.claude/settings.json';
const SOUND = { permissions: { deny: ['Edit(/deploy/**)'] } };
const BROKEN = { permissions: { deny: ['Write(/deploy/**)'] } };
const [hook] = parse(readFileSync(join(PROJECT_ROOT, '.pre-commit-hooks.yaml'), 'utf8'));

/** A repository whose git hook runs the line that .pre-commit-hooks.yaml ships. */
function hooked() {
  const repo = repository({ [SETTINGS]: SOUND, 'deploy/release.sh': 'kubectl apply -f .\n', 'notes.md': 'one\n' });
  repo.write({ '.git/hooks/pre-commit': `#!/bin/sh\nperms() { "$NODE" "$BIN" "$@"; }\n${hook.entry}\n` });
  chmodSync(repo.locate('.git/hooks/pre-commit'), 0o755);
  repo.git('config', 'user.name', 'test');
  repo.git('config', 'user.email', 'test@example.com');
  return repo;
}

function commit(repo, args = [], cwd = '.') {
  const options = { cwd: repo.locate(cwd), env: { ...repo.env, NODE: process.execPath, BIN }, encoding: 'utf8' };
  const { status, stderr } = spawnSync('git', ['commit', '-q', '-m', 'change', ...args], options);
  return { status, stderr };
}

const passed = { status: 0, stderr: expect.any(String) };
const blockedBy = (check) => ({ status: 1, stderr: expect.stringContaining(`[${check}]`) });

test('the shipped hook runs on every commit, and is given no file names', () => {
  expect(hook).toMatchObject({ language: 'node', always_run: true, pass_filenames: false });
});

test('a staged fault blocks the commit, though the working tree is mended', () => {
  const repo = hooked();
  repo.write({ [SETTINGS]: BROKEN });
  repo.git('add', '-A');
  repo.write({ [SETTINGS]: SOUND });
  expect(commit(repo)).toEqual(blockedBy('write-rule'));
});

test('unstaged, untracked and personal files block nothing', () => {
  const repo = hooked();
  repo.write({ 'notes.md': 'two\n' });
  repo.git('add', '-A');
  repo.write({
    [SETTINGS]: BROKEN,
    '.claude/settings.local.json': '{ not json',
    '~/.claude/settings.json': BROKEN,
    '.perms/config.jsonc': '{ not json',
    '.perms/lock.json': '{ not json',
    '.github/workflows/release.yml': 'on: push\n',
  });
  expect(commit(repo)).toEqual(passed);
});

test('a new deploy file blocks the commit, though no setting changed', () => {
  const repo = hooked();
  repo.write({ '.github/workflows/release.yml': 'on: push\n' });
  repo.git('add', '-A');
  expect(commit(repo)).toEqual(blockedBy('missing-deploy-deny'));
});

test.each([
  { name: 'commit -a', args: ['-a'], folder: '.', isLinked: false },
  { name: 'commit -a in a subfolder', args: ['-a'], folder: 'deploy', isLinked: false },
  { name: 'commit PATH', args: [SETTINGS], folder: '.', isLinked: false },
  { name: 'commit -a in a linked worktree', args: ['-a'], folder: '.', isLinked: true },
])('$name is judged by what it will commit', ({ args, folder, isLinked }) => {
  const repo = hooked();
  const tree = isLinked ? '../linked' : '.';
  if (isLinked) repo.git('worktree', 'add', '-q', tree);
  repo.write({ [`${tree}/${SETTINGS}`]: BROKEN });
  expect(commit(repo, args, `${tree}/${folder}`)).toEqual(blockedBy('write-rule'));
  repo.git('-C', tree, 'add', '-A');
  repo.write({ [`${tree}/${SETTINGS}`]: { ...SOUND, model: 'opus' } });
  expect(commit(repo, args, `${tree}/${folder}`)).toEqual(passed);
});

test('each worktree is judged by its own index', () => {
  const repo = hooked();
  repo.git('worktree', 'add', '-q', '../linked');
  repo.write({ [SETTINGS]: BROKEN, '../linked/notes.md': 'two\n' });
  repo.git('add', '-A');
  repo.git('-C', '../linked', 'add', '-A');
  expect(commit(repo, [], '../linked')).toEqual(passed);
  expect(commit(repo)).toEqual(blockedBy('write-rule'));
});
