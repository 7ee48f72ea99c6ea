import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { rewritePathRule } from '../../../src/agents/codex/lint/rewrite.ts';
import { readConfigFile } from '../../../src/agents/codex/settings/file.ts';
import { settingsOf } from '../../../src/agents/codex/settings/index.ts';
import { pathRuleText } from '../../../src/agents/codex/settings/path-rule.ts';
import { applyEdits } from '../../../src/util/source-file.ts';

const { cases } = JSON.parse(readFileSync(new URL('../../../fixtures/codex-starts.json', import.meta.url), 'utf8'));
const read = (text) => readConfigFile({ path: '.codex/config.toml', text }, 'project');

test.each(cases)('starts ($starts) as the real Codex does on $config', ({ config, starts }) => {
  const { refusal } = settingsOf({ layers: [read(config)], ruleFiles: [], hookFiles: [] });
  expect(refusal === undefined).toBe(starts);
});

const LAYOUTS = [
  (pairs) => `[permissions.p.filesystem.":workspace_roots"]\n${pairs.join('\n')}`,
  (pairs) =>
    `\uFEFF[permissions.p.filesystem.":workspace_roots"]\r\n${pairs.map((pair) => `  ${pair} # why\r\n`).join('')}`,
  (pairs) => `[permissions.p.filesystem]\n":workspace_roots" = { ${pairs.join(', ')} }\n`,
  (pairs) => pairs.map((pair) => `permissions.p.filesystem.":workspace_roots".${pair}\n`).join(''),
];

test('a rewrite changes one entry and no other, whatever the layout and the names', () => {
  const name = fc.oneof(fc.string({ unit: 'grapheme', minLength: 1 }), fc.constantFrom('__proto__', '"', '\\', '\x7f'));
  const names = fc.uniqueArray(name, { minLength: 5, maxLength: 5 });
  const property = fc.property(names, fc.constantFrom(...LAYOUTS), fc.nat(2), fc.nat(2), (paths, layout, at, added) => {
    const texts = paths.map((path) => pathRuleText(path, 'deny'));
    const [written, fresh] = [texts.slice(0, 3), texts.slice(3, 3 + added)];
    const file = read(layout(written));
    const after = read(applyEdits(file.text, rewritePathRule(file.rules[at], fresh)));
    expect(after.rules.map(({ text }) => text)).toEqual(written.toSpliced(at, 1, ...fresh));
  });
  fc.assert(property, { seed: 4, numRuns: 300 });
});

test('nesting past the limit is refused by name', () => {
  expect(() => read(`a = ${'['.repeat(5000)}${']'.repeat(5000)}`)).toThrow(/config\.toml nests deeper/);
});
