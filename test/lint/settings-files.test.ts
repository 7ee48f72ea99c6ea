import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { init } from '../../src/commands/init/index.ts';
import { lint } from '../../src/commands/lint/index.ts';
import { atHomeOf, linted } from '../support/lint.ts';
import { repository } from '../support/repository.ts';

const FILE = '.claude/settings.json';
const lintedFile = (content, options = {}) => linted(undefined, { [FILE]: content }, options);

async function fixed(content, options: object = { fix: true }) {
  const { repo } = await lintedFile(content, options);
  return readFileSync(join(repo.root, FILE), 'utf8');
}

describe('invalid-syntax', () => {
  test('--fix drops trailing commas and nothing else', async () => {
    expect(await fixed('\uFEFF{\r\n "permissions": {"deny": ["Read(.env)",],},\r\n}')).toBe(
      '\uFEFF{\r\n "permissions": {"deny": ["Read(.env)"]}\r\n}',
    );
  });

  test('a comment goes only with --unsafe-fixes, and takes its line along', async () => {
    const text = '{\r\n  // why\r\n  "permissions": {"deny": ["Read(//x)"]} // and\r\n}';
    expect(await fixed(text)).toBe(text);
    expect(await fixed(text, { unsafeFixes: true })).toBe('{\r\n  "permissions": {"deny": ["Read(//x)"]}\r\n}');
  });

  test.each(['{"permissions": {"allow": ["Bash(make)",]}}', '{"apiKeyHelper": "./key.sh",}'])(
    'to make %s load is not safe',
    async (text) => {
      expect((await lintedFile(text)).of('invalid-syntax')).toMatchObject([{ fix: { safe: false } }]);
    },
  );

  test('a broken string gives one finding and no fix', async () => {
    const { findings } = await lintedFile('{"permissions": {"deny": ["Bash(rm *\n]}}');
    expect(findings).toMatchObject([{ check: 'invalid-syntax', fix: null }]);
  });
});

describe('invalid-setting', () => {
  test('counts the denies that are lost, and shows one', async () => {
    const { findings } = await linted({ defaultMode: 'ask', deny: ['Bash(make deploy)', 'Bash(make release)'] });
    expect(findings).toMatchObject([
      { check: 'invalid-setting', severity: 'error', witness: { bash: expect.stringMatching(/^make /) } },
    ]);
    expect(findings[0].message).toContain('2 deny rules');
  });

  test.each([
    [{ deny: 'Read(.env)' }, { deny: ['Read(.env)'] }],
    [{ defaultMode: 'accept-edits' }, { defaultMode: 'acceptEdits' }],
    [{ disableBypassPermissionsMode: true }, { disableBypassPermissionsMode: 'disable' }],
  ])('mends %j', async (permissions, meant) => {
    expect(JSON.parse(await fixed({ permissions }, { unsafeFixes: true }))).toEqual({ permissions: meant });
  });

  test('a hook out of place is said once', async () => {
    const { findings } = await lintedFile({ permissions: { hooks: { PreToolUse: [{ hooks: [] }] } } });
    expect(findings.map(({ check }) => check)).toEqual(['invalid-setting']);
  });
});

describe('duplicate-key', () => {
  const twice = (key, a, b) => `{"permissions": {"${key}": ${JSON.stringify(a)}, "${key}": ${JSON.stringify(b)}}}`;

  test('a lost deny is an error, and --fix merges the lists', async () => {
    const text = twice('deny', ['Bash(make deploy)'], ['Read(.env)']);
    expect((await lintedFile(text)).findings).toMatchObject([
      { check: 'duplicate-key', severity: 'error', witness: { bash: 'make deploy' } },
    ]);
    expect(await fixed(text)).toBe('{"permissions": {"deny": ["Bash(make deploy)", "Read(.env)"]}}');
  });

  test.each([
    [twice('allow', ['Bash(make a)'], []), { severity: 'warning', fix: { safe: false } }],
    [twice('deny', ['Read(.env)'], ['Read(.env)', 'Read(*.pem)']), { severity: 'info', fix: { safe: true } }],
    ['{"permissions": {"deny": ["Read(.env)"]}, "permissions": {}}', { severity: 'error', fix: null }],
    ['{"model": "a", "model": "b", "//": "x", "//": "y"}', { severity: 'warning', fix: null }],
  ])('%s', async (text, finding) => {
    expect((await lintedFile(text)).of('duplicate-key')).toMatchObject([finding]);
  });
});

describe('ignored-setting', () => {
  const deny = ['Read(.env)'];

  test.each([
    [{ deny }, deny],
    [{ permissions: { Deny: deny } }, deny],
    [{ permisions: { deny } }, deny],
    [{ disallowedTools: deny, permissions: {} }, deny],
    [{ permissions: { deny: ['Read(*.pem)'] }, deny }, [...deny, 'Read(*.pem)']],
  ])('puts the denies of %j in force', async (settings, meant) => {
    expect((await lintedFile(settings)).findings).toMatchObject([
      { check: 'ignored-setting', severity: 'error', witness: { read: expect.stringContaining('.env') } },
    ]);
    expect(JSON.parse(await fixed(settings, { unsafeFixes: true }))).toEqual({ permissions: { deny: meant } });
  });

  test.each([
    [{ ignorePatterns: ['.env'] }, 'error'],
    [{ permissions: { read: { deny: ['.env'] } } }, 'error'],
    [{ permissions: { sandbox: { enabled: true } } }, 'error'],
    [{ sandbox: { denyRead: ['.env'] } }, 'error'],
    [{ hooks: { preToolUse: [{ hooks: [{ type: 'command', command: 'true' }] }] } }, 'error'],
    [{ allowManagedPermissionRulesOnly: true }, 'error'],
    [{ allowedTools: ['Bash(make)'] }, 'warning'],
    [{ permissions: { defaultMode: 'bypassPermissions' } }, 'warning'],
    [{ deny: [] }, 'info'],
  ])('%j is %s', async (settings, severity) => {
    expect((await lintedFile(settings)).of('ignored-setting')).toMatchObject([{ severity }]);
  });

  test('a key that is merely unknown, or commented out, is no finding', async () => {
    const settings = { description: 'x', mode: 'x', task: 1, permissions: { $schema: 'x', _deny: deny, future: true } };
    expect((await lintedFile(settings)).findings).toEqual([]);
  });

  test('generated settings that git ignores', async () => {
    const repo = repository({ 'deploy/prod.sh': 'true' });
    const { findings } = await atHomeOf(repo, async () => {
      await init({ cwd: repo.root });
      writeFileSync(join(repo.root, '.gitignore'), '.claude/\n');
      return lint({ cwd: repo.root });
    });
    expect(findings.filter(({ check }) => check === 'ignored-setting')).toMatchObject([
      { severity: 'error', file: FILE },
    ]);
  });
});
