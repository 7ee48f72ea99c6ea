import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { withoutIgnored, workingTree } from '../../src/repo/working-tree.ts';
import { repository } from '../support/repository.ts';

test('ignored files, folders and links are absent, and what a shared link leads to is there', async () => {
  const repo = repository({ '.gitignore': '*.local\nbuild/\nout\n', 'a/shared': 'yes', 'b/inside': 'too' });
  writeFileSync(repo.locate('a/:(odd).local'), 'no');
  mkdirSync(repo.locate('build'));
  writeFileSync(repo.locate('build/x'), 'no');
  symlinkSync('b', repo.locate('out'));
  symlinkSync('b', repo.locate('link'));
  const tree = withoutIgnored(await workingTree(repo.root));

  for (const path of ['a/:(odd).local', 'build/x', 'out/inside']) {
    expect([await tree.read(path), tree.kindOf(repo.locate(path))], path).toEqual([undefined, undefined]);
  }
  expect([await tree.list('a'), await tree.list('build')]).toEqual([['shared'], []]);
  expect([await tree.read('a/shared'), await tree.read('link/inside')]).toEqual(['yes', 'too']);
  expect(tree.kindOf(repo.locate('.git'))).toBe('folder');
});
