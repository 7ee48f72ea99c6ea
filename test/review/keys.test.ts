import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { KEYS as CLAUDE } from '../../src/agents/claude/changes/keys.ts';
import { KEYS as CODEX } from '../../src/agents/codex/changes/keys.ts';
import { CONFIG } from '../../src/agents/codex/settings/validate.ts';
import { verdictChanges } from '../../src/review/changes.ts';
import { sideWith } from './sides.ts';

const SETTINGS = '.claude/settings.json';
const TOML = '.codex/config.toml';
const effects = async (file, before, after) =>
  (await verdictChanges(sideWith({ [file]: before }), sideWith({ [file]: after }))).map(({ effect }) => effect);
const nested = (keys, value) => keys.reduceRight((inner, key) => ({ [key]: inner }), value);

const schema = JSON.parse(readFileSync(new URL('../../schemas/claude-settings.schema.json', import.meta.url), 'utf8'));

const resolved = (node) => (node.$ref ? resolved(schema.$defs[node.$ref.split('/').at(-1)]) : node);

function namedIn({ properties = {}, patternProperties = {} }) {
  const patterns = Object.entries(patternProperties).flatMap(([pattern, inner]) =>
    (/^\^\(([\w|]+)\)\$$/.exec(pattern)?.[1].split('|') ?? []).map((name) => [name, inner]),
  );
  return [...Object.entries(properties), ...patterns];
}

/** A value that the schema accepts, since Claude Code drops a file with any other. */
function sampleOf(given) {
  const node = resolved(given);
  const choice = (node.anyOf ?? node.oneOf)?.[0];
  if (choice && !node.required) return sampleOf(choice);
  if (node.enum || node.const !== undefined) return node.enum?.[0] ?? node.const;
  const type = [node.type].flat()[0];
  if (type === 'array') return [sampleOf(node.items ?? {})];
  if (type !== 'object') return { boolean: true, number: 1, integer: 1 }[type] ?? (node.pattern ? 'other' : '/other');
  const fields = (node.required ?? []).map((name) => [name, sampleOf(new Map(namedIn(node)).get(name) ?? {})]);
  return fields.length > 0 ? Object.fromEntries(fields) : { X: sampleOf(node.additionalProperties ?? {}) };
}

const samples = new Map();

/** The path to every key that the schema names. */
function claudeKeys(node, keys = []) {
  const named = namedIn(resolved(node));
  if (named.length > 0) return named.flatMap(([name, inner]) => claudeKeys(inner, [...keys, name]));
  samples.set(keys, sampleOf(node));
  return [keys];
}

function codexKeys(node, keys = []) {
  const named = [...Object.entries(node.keys ?? {}), ...(node.others?.keys ? [['x', node.others]] : [])];
  return named.length === 0 ? [keys] : named.flatMap(([name, inner]) => codexKeys(inner, [...keys, name]));
}

/** The keys whose change shows nothing, among those that are neither harmless nor compared by what they decide. */
async function silentAmong(all, { harmless, compared }, textsOf) {
  const open = all.filter(
    (keys) => !harmless.has(keys[0]) && !harmless.has(keys.join('.')) && !compared.test(keys.join('.')),
  );
  const silent = [];
  for (const keys of open) {
    const found = [];
    for (const [file, before, after] of textsOf(keys)) found.push(...(await effects(file, before, after)));
    if (found.length === 0) silent.push(keys.join('.'));
  }
  return { silent, tried: open.length };
}

describe('no key changes in silence unless it is listed as harmless', () => {
  test('for Claude Code', async () => {
    const { silent, tried } = await silentAmong(claudeKeys(schema), CLAUDE, (keys) =>
      [samples.get(keys), true, [{ source: 'github', repo: 'a/b' }]].map((value) => [
        SETTINGS,
        // The schema takes the arguments of ripgrep only beside its command.
        keys.includes('ripgrep') ? nested(keys.slice(0, -1), { command: 'rg' }) : {},
        nested(keys.slice(0, -1), { ...(keys.includes('ripgrep') && { command: 'rg' }), [keys.at(-1)]: value }),
      ]),
    );
    expect(tried).toBeGreaterThan(100);
    expect(silent).toEqual([]);
  });

  test('for Codex', async () => {
    const { silent, tried } = await silentAmong(codexKeys(CONFIG), CODEX, (keys) =>
      ['true', '"x"'].map((value) => [TOML, '', `${keys.join('.')} = ${value}\n`]),
    );
    expect(tried).toBeGreaterThan(5);
    expect(silent).toEqual([]);
  });
});

const BLOCK = { permissions: { blockReadsOutsideWorkingDirectories: true } };
const sandbox = (more) => ({ sandbox: { enabled: true, ...more } });
const hook = (fields) => ({ hooks: { PostToolUse: [{ hooks: [fields] }] } });

test.each([
  [SETTINGS, {}, { someFutureSwitch: true }, ['may-widen']],
  [SETTINGS, {}, { spinnerTipsEnabled: false, env: { MAX_THINKING_TOKENS: '1' } }, []],
  [SETTINGS, {}, { env: { A: '1', B: '2', C: '3' } }, ['may-widen']],
  [SETTINGS, BLOCK, {}, ['widens']],
  [SETTINGS, {}, BLOCK, ['narrows']],
  [SETTINGS, {}, { autoMemoryDirectory: '~/other' }, ['widens']],
  [SETTINGS, {}, { sandbox: { excludedCommands: ['docker *'] } }, ['may-widen']],
  [SETTINGS, sandbox(), sandbox({ filesystem: { denyRead: ['~/private'] } }), ['narrows']],
  [SETTINGS, {}, hook({ type: 'mcp_tool', server: 'db', tool: 'drop' }), ['may-widen']],
  [SETTINGS, {}, hook({ type: 'future' }), ['may-widen']],
  [SETTINGS, {}, { permissions: { ask: ['Bash(git push:*)'] } }, ['narrows']],
  [SETTINGS, { permissions: { ask: ['Bash(our-tool:*)'] } }, {}, ['may-widen']],
  [TOML, '', 'some_future_switch = true', ['may-widen']],
  [TOML, 'model = "a"', 'model = "b"', []],
  [TOML, '', 'web_search = "disabled"', ['narrows']],
  [TOML, 'approvals_reviewer = "auto_review"', 'approvals_reviewer = "user"', ['narrows']],
  [TOML, '', 'approvals_reviewer = "user"', []],
  [TOML, 'web_search = "disabled"', '', ['may-widen']],
])('%s from %j to %j: %j', async (file, before, after, expected) => {
  expect(await effects(file, before, after)).toEqual(expected);
});
