import { expect, test } from 'vitest';
import { loggedPath, pathOf } from '../../src/agents/shared/log-fields.ts';

test.each([
  ['src/a\\b', '/shop', '/shop/src/a\\b'],
  ['/shop/../x/', undefined, '/x'],
  ['src\\a.ts', 'c:\\shop', 'C:/shop/src/a.ts'],
  ['\\\\?\\c:\\shop', undefined, 'C:/shop'],
  ['\\\\host\\shop\\a.ts', '/host/shop', '/host/shop/a.ts'],
])('%s in %s is %s', (path, cwd, expected) => expect(loggedPath(path, cwd)).toBe(expected));

test("a drive is in upper case, as in the repository's root, whichever agent wrote it", () => {
  expect(pathOf('c:\\shop')).toBe('C:/shop');
});
