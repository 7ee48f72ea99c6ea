import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parsePlainCalls } from '../../../src/agents/codex/starlark/plain-calls.ts';
import { parseStarlark } from '../../../src/agents/codex/starlark/syntax.ts';
import { init } from '../../../src/commands/init/index.ts';
import { repository } from '../../support/repository.ts';

/** The grammar also marks the escapes in a string, which nothing reads. */
const bare = (node) => ({ ...node, children: node.name === 'String' ? [] : node.children.map(bare) });

function expectSameAsGrammar(text) {
  const { statements, faults } = parseStarlark({ path: 'a.rules', text });
  expect(parsePlainCalls(text)).toEqual({ statements: statements.map(bare), faults, isPlain: true });
}

const joined = (...parts) => fc.tuple(...parts).map((texts) => texts.join(''));
const blank = fc.constantFrom('', '', ' ', '\n', '\r\n  ', ' # "(\t\n', '\n\n    ');
const string = fc.constantFrom('"git"', "'a\"b'", '""', '"é😀 #]\t"', '"a\\"b\\\\"');
const items = (open, item, close) =>
  fc
    .tuple(fc.array(joined(blank, item, blank), { maxLength: 3 }), fc.boolean(), blank)
    .map(([all, hasComma, end]) => `${open}${all.join(',')}${hasComma && all.length > 0 ? ',' : ''}${end}${close}`);
const value = fc.oneof(string, items('[', fc.oneof(string, items('[', string, ']')), ']'));
const argument = joined(fc.constantFrom('', 'pattern=', 'match = ', 'not_match\n='), value);
const line = fc.oneof(
  joined(fc.constantFrom('prefix_rule', 'host_executable'), items('(', argument, ')'), fc.constantFrom('', ' # c')),
  fc.constantFrom('', '  ', '# c', '  # c'),
);
const file = fc
  .tuple(fc.array(line, { maxLength: 4 }), fc.constantFrom('\n', '\r\n'))
  .map(([lines, end]) => lines.join(end));
const RUNS = { seed: 1, numRuns: Number(process.env.RUNS ?? 500) };

test('plain calls get the nodes that the grammar gives', () => {
  fc.assert(fc.property(file, expectSameAsGrammar), RUNS);
});

test('a damaged file is read as the grammar reads it, or left to the grammar', () => {
  const damage = fc.constantFrom('', ...' \t\n\r\0\uFEFF\u2028\\"\'#,;=()[]xf');
  const property = fc.property(file, fc.nat(), fc.nat(1), damage, (whole, place, length, char) => {
    const at = place % (whole.length + 1);
    const text = whole.slice(0, at) + char + whole.slice(at + length);
    if (parsePlainCalls(text)) expectSameAsGrammar(text);
  });
  fc.assert(property, { ...RUNS, numRuns: 4 * RUNS.numRuns });
});

test('what init writes is plain', async () => {
  const repo = repository({ 'package.json': { scripts: { ship: 'terraform apply' } } });
  await init({ cwd: repo.root, agent: 'codex' });
  expectSameAsGrammar(repo.read('.codex/rules/perms.rules'));
});
