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
    stderr: `error: git rev-parse failed: it ended with ${cause}\n`,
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
