import { expect, test } from 'vitest';
import { globsOfRange } from '../../src/policy/by-commits.ts';
import { translateGlob } from '../../src/policy/user-glob.ts';
import { workingTree } from '../../src/repo/working-tree.ts';
import { repository } from '../support/repository.ts';

const files = (paths, text = 'old') => Object.fromEntries(paths.map((path) => [path, `${text} ${path}\n`]));
const changed = (...paths) => files(paths, 'new');
const MANY = Array.from({ length: 30 }, (_, index) => `lib/m${index}.ts`);
const start = () =>
  repository(
    files([
      ...MANY,
      'main.ts',
      'cli.ts',
      'pay/card.ts',
      'pay/cash.ts',
      'pay/keys.json',
      'hooks/chat/send.ts',
      'hooks/chat/secret.ts',
      'web/[id]/page.tsx',
      'web/d/page.tsx',
    ]),
  );

async function places(root, range) {
  return globsOfRange(await workingTree(root), range);
}

test.each([
  ['one edited file stays one file', ['pay/card.ts'], ['pay/card.ts']],
  ['a new file opens its kind in its folder', ['pay/wire.ts'], ['pay/*.ts']],
  ['most of a folder opens the folder', ['pay/card.ts', 'pay/keys.json'], ['pay/**']],
  ['two files of many stay two files', ['lib/m1.ts', 'lib/m2.ts'], ['lib/m1.ts', 'lib/m2.ts']],
  ['the root is never widened', ['cli.ts', 'main.ts', 'new.ts'], ['cli.ts', 'main.ts', 'new.ts']],
  ['a new folder opens the same files beside it', ['hooks/mail/send.ts'], ['hooks/*/send.ts']],
  ['a new test opens only tests', ['pay/card.test.ts'], ['pay/*.test.ts']],
])('%s', async (_, touched, globs) => {
  const repo = start();
  repo.commit(changed(...touched));
  expect(await places(repo.root, 'HEAD')).toEqual({ globs, commits: 1, warnings: [] });
});

test('a pattern that would open too much is offered, not taken', async () => {
  const repo = start();
  repo.commit(changed('lib/extra.ts'));
  expect(await places(repo.root, 'HEAD')).toMatchObject({
    globs: ['lib/extra.ts'],
    warnings: [expect.stringContaining('lib/*.ts (31 files)')],
  });
});

test('odd names mean themselves when the saved globs are read', async () => {
  const repo = start();
  const touched = ['a{b,c}/x.ts', 'naïve dir/é.ts', 'web/[id]/layout.tsx', 'web/[id]/page.tsx'];
  repo.commit(changed(...touched));
  const { files: all } = await workingTree(repo.root);
  const { globs } = await places(repo.root, 'HEAD');
  expect(globs.flatMap((glob) => translateGlob(glob, all, 'allow').files).sort()).toEqual(touched);
});

test('a pull request is its own commits, however it is named', async () => {
  const repo = start();
  repo.git('switch', '-qc', 'topic');
  repo.commit(changed('pay/card.ts', 'scratch/try.ts'));
  repo.git('rm', '-q', 'scratch/try.ts');
  repo.commit(changed('cli.ts'));
  repo.git('switch', '-q', 'main');
  repo.commit(changed('main.ts'), 'Tidy up (#120)');
  repo.git('merge', '-q', '--no-ff', '-m', 'Merge pull request #12 from acme/topic', 'topic');
  repo.commit(changed('lib/m1.ts'), 'Follow up on #12');
  for (const range of [
    '#12',
    '12',
    'https://example.com/acme/shop/pull/12/files',
    'HEAD^',
    'HEAD~2..topic',
    'HEAD~2...topic',
  ]) {
    expect(await places(repo.root, range)).toEqual({ globs: ['cli.ts', 'pay/card.ts'], commits: 2, warnings: [] });
  }
  expect((await places(repo.root, '#120')).globs).toEqual(['main.ts']);
});

test('a branch name is its last commit, with a warning that offers the range', async () => {
  const repo = start();
  repo.git('switch', '-qc', 'topic');
  repo.commit(changed('cli.ts'));
  repo.commit(changed('main.ts'));
  repo.git('switch', '-q', 'main');
  expect(await places(repo.root, 'topic')).toMatchObject({
    globs: ['main.ts'],
    warnings: [expect.stringContaining('HEAD..topic')],
  });
});

test('later renames are followed, and deleted files are named', async () => {
  const repo = start();
  repo.commit(changed('pay/card.ts', 'cli.ts'));
  repo.git('mv', 'pay', 'billing');
  repo.git('rm', '-q', 'cli.ts');
  repo.commit();
  expect(await places(repo.root, 'HEAD^')).toMatchObject({
    globs: ['billing/card.ts'],
    warnings: [expect.stringContaining('cli.ts')],
  });
});

test('a range that shows no task is an error', async () => {
  const repo = start();
  repo.commit();
  const faults = {
    nope: /not a commit/,
    '--all': /not a commit/,
    '': /not a commit/,
    'HEAD..HEAD^': /holds no commits/,
    'HEAD^': /every file/,
    HEAD: /changes no file/,
    '#7': /merged #7/,
  };
  for (const [range, message] of Object.entries(faults))
    await expect(places(repo.root, range)).rejects.toThrow(message);
});

test("a shallow clone's oldest commit is not taken for a change to every file", async () => {
  const repo = start();
  repo.commit(changed('cli.ts'));
  repo.git('clone', '-q', '--depth=1', `file://${repo.root}`, repo.locate('~/shallow'));
  for (const range of ['HEAD', 'HEAD~3..HEAD']) {
    await expect(places(repo.locate('~/shallow'), range)).rejects.toMatchObject({
      help: expect.stringContaining('--unshallow'),
    });
  }
});
