import { expect, test } from 'vitest';
import { readTargets } from '../../src/cap/targets.ts';

const read = (path, text, column) => readTargets({ path, text }, column).targets;

test.each([
  ['a.txt', ' a@x.test \r\n\r\nb@x.test\ra@x.test'],
  ['a.csv', 'a@x.test\nb@x.test\n'],
  ['a.csv', 'Email\n"a@x.test"\n\nb@x.test\n'],
  ['a.CSV', 'name;EMAIL\r\n"Shop; A";a@x.test\r\n;\r\nB; b@x.test\r\n', 'email'],
  ['a.csv', 'sep=|\nname|email\nA|a@x.test\nB|b@x.test', 'email'],
  ['a.tsv', 'A, B\ta@x.test\nC, D\tb@x.test', '2'],
  ['a.csv', 'email,note\na@x.test\nb@x.test,27" monitor', 'email'],
  ['a.csv', 'Merchants, May\n;\nname;email\nA;a@x.test\nB;b@x.test', 'email'],
  ['a.csv', 'Merchants\nname,email\nA,a@x.test\nB,b@x.test', '2'],
  ['a.json', '[\n  "a@x.test",\n  "b@x.test"\n]'],
  ['a.txt', '["a@x.test", "b@x.test"]'],
  ['a.json', '{"count": 2, "shops": [{"id": 1, "Email": "a@x.test"}, {"id": 2, "Email": "b@x.test"}]}', 'email'],
  ['a.jsonl', '{"to": "a@x.test"}\r\n\r\n{"to": "b@x.test"}\r\n'],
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

test('a long id keeps its digits, and a JSON item that is no target is refused', () => {
  expect(read('a.json', '[12345678901234567890]')).toEqual(['12345678901234567890']);
  expect(() => read('a.json', '[\n{"id": 1, "to": "a"}]')).toThrow('a.json:2:1: this item has no text or number');
});

test.each([
  ['a.csv', 'admin\nuser1\nuser2', '"admin" is taken for a header'],
  ['a.txt', '# merchants\na@x.test\nb@x.test', '"# merchants" will be acted on too'],
  ['a.txt', 'a@x.test, b@x.test\nc@x.test', '"a@x.test, b@x.test" will be acted on too'],
  ['a.csv', 'name,email\nA\nB,b@x.test', 'no target in 1 row', 'email'],
])('%s with %j is read with a warning', (path, text, warning, column) => {
  expect(readTargets({ path, text }, column).warnings).toEqual([expect.stringContaining(warning)]);
});

test('a title above a single column is no target', () => {
  const text = '# Exported 2025-09-16\nMerchants\n\nemail\na@x.test\nb@x.test\n';
  expect(readTargets({ path: 'a.csv', text }, undefined)).toEqual({
    targets: ['a@x.test', 'b@x.test'],
    warnings: ['a.csv has "# Exported 2025-09-16" and "Merchants" above its header, which is no target.'],
  });
});
