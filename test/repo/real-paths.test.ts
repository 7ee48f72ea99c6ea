import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { diskRealPath, followLinks, realPathsIn } from '../../src/repo/disk.ts';
import { resolvePath } from '../../src/util/paths.ts';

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

test('on Windows a network share is the top of a path', () => {
  const { platform } = process;
  Object.defineProperty(process, 'platform', { value: 'win32' });
  onTestFinished(() => Object.defineProperty(process, 'platform', { value: platform }));
  expect(resolvePath('//server/share/repo', './src/../a.ts')).toBe('//server/share/repo/a.ts');
  expect(resolvePath('//server/share/repo', '../../x')).toBe('//server/share/x');
  const links = { '//server/share/repo/lib': '//wsl$/Ubuntu/lib' };
  expect(followLinks('//server/share/repo/lib/a.ts', (path) => links[path])).toBe('//wsl$/Ubuntu/lib/a.ts');
});
