import { expect, test } from 'vitest';
import { isTableFile, readTargets } from '../../src/cap/targets.ts';

const read = (path, text, column) => readTargets({ path, text }, isTableFile(path) ? { column } : undefined).targets;

test.each([
  ['a.txt', ' a@x.test \r\n\r\nb@x.test\ra@x.test'],
  ['a.csv', 'a@x.test\nb@x.test\n'],
  ['a.csv', 'Email\n"a@x.test"\n\nb@x.test\n'],
  ['a.CSV', 'name;EMAIL\r\n"Shop; A";a@x.test\r\n;\r\nB; b@x.test\r\n', 'email'],
  ['a.csv', 'sep=|\nname|email\nA|a@x.test\nB|b@x.test', 'email'],
  ['a.tsv', 'A, B\ta@x.test\nC, D\tb@x.test', '2'],
])('%s with %j gives the two addresses', (path, text, column) => {
  expect(read(path, text, column)).toEqual(['a@x.test', 'b@x.test']);
});

test.each([
  ['name,email\nA,a@x.test', undefined, 'has 2 columns'],
  ['name,email\nA,a@x.test', 'mail', 'no column "mail"'],
  ['name,email\nA,B,a@x.test', 'email', 'a.csv:2'],
  ['alpha\nbeta', undefined, 'a header or a target'],
  ['email\n', 'email', 'lists no target'],
])('%j is refused with its cause', (text, column, cause) => {
  expect(() => read('a.csv', text, column)).toThrow(cause);
});
