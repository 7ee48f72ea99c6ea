import { chmodSync } from 'node:fs';
import { expect, test } from 'vitest';
import { git, resolveCommit } from '../../src/repo/git.ts';
import { repository } from '../support/repository.ts';

const repo = repository({ '.claude/settings.json': {} });

/** A PATH whose only git is this shell script. */
function pathWithGit(script) {
  repo.write({ '~/bin/git': `#!/bin/sh\n${script}\n` });
  chmodSync(repo.locate('~/bin/git'), 0o755);
  return repo.locate('~/bin');
}

test.each([
  ['echo half; kill -9 $$', 'a signal'],
  ['echo half; exit 3', 'code 3'],
])('a git that ends in `%s` has failed, although it gives no message', (script, cause) => {
  expect(repo.perms(['lint'], { env: { PATH: pathWithGit(script) } })).toMatchObject({
    status: 2,
    stderr: `error: git ls-files failed: it ended with ${cause}\n`,
  });
});

test("a person's usual variables neither stop git nor get printed", () => {
  const env = { DEBUG: '*', EDITOR: 'vi', VISUAL: 'vi', PAGER: 'less', PREFIX: '/usr', SSH_ASKPASS: 'ask' };
  expect(repo.spawn(['lint'], { env })).toMatchObject({ status: 0, stderr: '' });
});

test.each(['--upload-pack=x', '--template'])('%s names no commit', async (ref) => {
  expect(await resolveCommit(repo.root, ref)).toBeUndefined();
});

test('a missing folder is not taken for a missing git', async () => {
  await expect(git(repo.locate('absent'), ['status'])).rejects.toThrow('this folder does not exist');
});

test("git's advice is a help line of its own", () => {
  const PATH = pathWithGit(
    "printf 'fatal: dubious ownership\\nTo add an exception, call:\\n\\n\\tgit config x\\n' >&2; exit 128",
  );
  expect(repo.perms(['lint'], { env: { PATH } }).stderr).toBe(
    'error: git ls-files failed: dubious ownership\nhelp: To add an exception, call: git config x\n',
  );
});

test('git config from the environment counts, and still starts no program', () => {
  const other = repository({ '.claude/settings.json': {} });
  other.write({ '~/ignore': 'web\n', 'web/.claude/settings.json': {} });
  const config = [
    ['core.excludesFile', other.locate('~/ignore')],
    ['core.fsmonitor', `touch ${other.locate('~/ran')}`],
    ['credential.helper', 'store'],
    ['core.sshCommand', 'ssh -4'],
  ];
  const pairs = config.flatMap(([key, value], index) => [
    [`GIT_CONFIG_KEY_${index}`, key],
    [`GIT_CONFIG_VALUE_${index}`, value],
  ]);
  const env = { GIT_CONFIG_COUNT: `${config.length}`, ...Object.fromEntries(pairs) };
  const { stdout, stderr } = other.perms(['diff', '--base', 'main'], { env });
  expect([stdout, other.exists('~/ran')], stderr).toEqual([expect.stringContaining('0 files changed'), false]);
});
