import { expect, test } from 'vitest';
import { readBlobs } from '../../src/repo/stored-tree.ts';
import { LIMITS } from '../../src/util/limits.ts';
import { repository } from '../support/repository.ts';

const stored = (repo, path) => ({ path, id: repo.git('rev-parse', `HEAD:${path}`).trim() });

test('keeps texts apart, whatever their bytes', async () => {
  const repo = repository({ a: 'é\n\n', b: '', c: Uint8Array.of(0xff, 10), d: 'abc blob 1\nx' });
  const files = ['a', 'b', 'c', 'd', 'a'].map((path) => stored(repo, path));
  expect(await readBlobs(repo.root, files)).toEqual(['é\n\n', '', '\uFFFD\n', 'abc blob 1\nx', 'é\n\n']);
});

test('names a file whose text the clone lacks', async () => {
  const files = [{ path: 'gone.json', id: '1'.repeat(40) }];
  await expect(readBlobs(repository().root, files)).rejects.toThrow('lacks the stored text of gone.json');
});

test('refuses a file past the limit', async () => {
  const repo = repository({ huge: new Uint8Array(LIMITS.fileBytes + 2 ** 20) });
  await expect(readBlobs(repo.root, [stored(repo, 'huge')])).rejects.toThrow('huge is larger than');
});
