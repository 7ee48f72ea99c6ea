import ignore from 'ignore';
import { expect, test } from 'vitest';
import { isProtected, PROTECTED_PATTERNS } from '../../../../src/agents/claude/decide/protected.ts';

test('each pattern names a path that is protected, at any depth and in any case', () => {
  const names = PROTECTED_PATTERNS.map((pattern) => pattern.replace('**/', ''));
  const paths = names.flatMap((name) => [`/repo/${name}`, `C:/repo/a/b/${name.toUpperCase()}`]);
  expect(paths.filter((path) => !isProtected(path))).toEqual([]);
});

test.each([
  ['repo/.git/hooks/pre-commit', true],
  ['repo/web/.config/git/config', true],
  ['repo/.github/workflows/ci.yml', false],
  ['repo/x.git/config', false],
  ['repo/.npmrc.bak', false],
])('the patterns and isProtected agree on %s', (path, expected) => {
  expect(isProtected(`/${path}`)).toBe(expected);
  expect(ignore().add(PROTECTED_PATTERNS).ignores(path)).toBe(expected);
});
