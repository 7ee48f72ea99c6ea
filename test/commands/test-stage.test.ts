import { existsSync, readFileSync, realpathSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { workingTree } from '../../src/repo/working-tree.ts';
import { fillCopy, inCopy } from '../../src/review/tests/live.ts';
import { repository } from '../support/repository.ts';

test('the copy has names and no contents, none of the agents’ files, and no link that leads out', async () => {
  const files = { 'src/a.ts': 'private', '~/other/b.ts': 'private', '.mcp.json': {}, 'web/.claude/settings.json': {} };
  const repo = repository(files, { commit: false });
  repo.link('outside', '../other');
  repo.link('inside.ts', repo.locate('src/a.ts'));
  const folder = await inCopy(repo, async (copy) => {
    fillCopy(copy, await workingTree(repo.root), []);
    expect(readFileSync(`${copy.root}/inside.ts`, 'utf8')).toBe('');
    expect(realpathSync(`${copy.root}/outside`)).toBe(`${copy.home}/other`);
    expect(['outside/b.ts', '.mcp.json', 'web/.claude'].filter((path) => existsSync(`${copy.root}/${path}`))).toEqual(
      [],
    );
    return copy.folder;
  });
  expect(existsSync(folder)).toBe(false);
});

test('no path is relocated out of the copy', () =>
  inCopy({ root: '/srv/project', home: '/home/dev' }, async ({ folder, relocate }) => {
    const paths = fc.array(fc.constantFrom('..', '.', '', 'a', 'C:', '**')).map((names) => names.join('/'));
    fc.assert(
      fc.property(paths, (path) => {
        expect(`${relocate(path)}/`.startsWith(`${folder}/disk/`)).toBe(true);
        expect(relocate(path).split('/')).not.toContain('..');
      }),
    );
  }));
