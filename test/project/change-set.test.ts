import { expect, test } from 'vitest';
import { ChangeSet } from '../../src/project/change-set.ts';
import { workingTree } from '../../src/repo/working-tree.ts';
import { repository } from '../support/repository.ts';

const changeSet = async (repo, texts) => ChangeSet.of(await workingTree(repo.root), new Map(Object.entries(texts)));

test('deleting the last file behind a linked folder keeps the link and the folder', async () => {
  const repo = repository({ 'real/a.json': '{}' });
  repo.link('linked', 'real');
  (await changeSet(repo, { 'linked/a.json': undefined })).apply();
  expect([repo.exists('real/a.json'), repo.exists('linked')]).toEqual([false, true]);
});

test('a file that changed meanwhile stops every write', async () => {
  const repo = repository({ a: 'old', b: 'old' });
  const changes = await changeSet(repo, { a: 'new', b: 'new' });
  repo.write({ b: 'theirs' });
  expect(() => changes.apply()).toThrow('b changed while perms was running');
  expect([repo.read('a'), repo.read('b')]).toEqual(['old', 'theirs']);
});
