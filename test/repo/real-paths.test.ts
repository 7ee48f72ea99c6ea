import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { diskRealPath, realPathsIn } from '../../src/repo/disk.ts';

test('clearing folders by their listing follows the same links as asking name by name', () => {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'perms-links-')));
  onTestFinished(() => rmSync(root, { recursive: true }));
  for (const folder of ['plain', 'mixed']) mkdirSync(`${root}/${folder}`);
  writeFileSync(`${root}/plain/a`, '');
  const links = { folder: 'plain', 'mixed/file': '../plain/a', 'mixed/dangling': 'absent', loop: 'loop' };
  for (const [path, target] of Object.entries(links)) symlinkSync(target, `${root}/${path}`);
  const realPath = realPathsIn(root);
  expect(realPath(`${root}/folder/a`)).toBe(`${root}/plain/a`);
  for (const path of [
    'plain/a',
    'plain/new',
    'plain/a/x',
    'plain/..',
    'plain/',
    'loop/x',
    'no/x',
    ...Object.keys(links),
  ])
    expect(realPath(`${root}/${path}`), path).toBe(diskRealPath(`${root}/${path}`));
});
