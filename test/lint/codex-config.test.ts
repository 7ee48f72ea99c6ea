import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { linted } from '../support/lint.ts';
import { repository } from '../support/repository.ts';

const FILE = '.codex/config.toml';
const PROFILE = 'default_permissions = "team"\n\n[permissions.team]\nextends = ":read-only"\n';
const ROOTS = '[permissions.team.filesystem.":workspace_roots"]\n';
const TREE = {
  'src/payments/charge.ts': '',
  'app/[id]/page.tsx': '',
  'vault/a.txt': '',
  'vault/old/b.txt': '',
  'web/private/c.txt': '',
  'package.json': '{}',
};

const entries = (...lines) => `${PROFILE}\n${ROOTS}${lines.join('\n')}\n`;
const lintedConfig = (text, options = {}) => linted(undefined, { ...TREE, [FILE]: text }, options);
const fixed = async (text, options: object = { unsafeFixes: true }) =>
  (await lintedConfig(text, options)).repo.read(FILE);

test('a sound profile has no finding', async () => {
  const text = entries('"src" = "write"', '"vault" = "deny"', '"not-yet" = "deny"', '"**/*.{pem,key}" = "deny"');
  expect((await lintedConfig(`later_key = 1\n${text}`)).findings).toEqual([]);
});

test.each([PROFILE.replaceAll('\n', '\r'), PROFILE.replace(' =', '\u00a0='), '[permissions'])(
  'TOML that does not parse gives one finding: %j',
  async (text) => {
    const { findings } = await linted(undefined, { [FILE]: text, '.github/workflows/deploy.yml': '' });
    expect(findings).toMatchObject([{ check: 'invalid-syntax', line: 1 }]);
  },
);

describe('entries', () => {
  test.each([
    ['invalid-setting', '"./src" = "write"', '"src" = "write"'],
    ['invalid-setting', '"/vault/" = "deny"', '"vault" = "deny"'],
    ['invalid-setting', '"src/**/*" = "write"', '"src" = "write"'],
    ['invalid-setting', '"vault" = "Deny"', '"vault" = "deny"'],
    ['invalid-syntax', 'src/payments = "write"', '"src/payments" = "write"'],
    ['invalid-syntax', '"vault" = deny', '"vault" = "deny"'],
    ['duplicate-key', '"vault" = "deny"\n"vault" = "deny"', '"vault" = "deny"'],
    ['unmatched-path', '"src/paymnets" = "deny"', '"src/payments" = "deny"'],
    ['unmatched-path', '"Vault" = "deny"', '"vault" = "deny"'],
    ['misanchored-path', '"*.txt" = "deny"', '"**/*.txt" = "deny"'],
    ['unsupported-pattern', '"{vault,web}" = "deny"', '"vault" = "deny"\n"web" = "deny"'],
    ['unsupported-pattern', '"{vault,web}/**" = "deny"', '"vault/**" = "deny"\n"web/**" = "deny"'],
    ['unsupported-pattern', '"app/[id]" = "deny"', '"app/[[]id[]]/**" = "deny"'],
    ['unsupported-pattern', '"vault/*" = "deny"', '"vault/**" = "deny"'],
    ['unsupported-pattern', '"**/private" = "deny"', '"**/private" = "deny"\n"**/private/**" = "deny"'],
    ['unsupported-pattern', '"$PWD/vault" = "deny"', '"vault" = "deny"'],
    ['unsupported-pattern', `'web\\private' = "deny"`, '"web/private" = "deny"'],
  ])('%s mends %s', async (check, written, meant) => {
    expect((await lintedConfig(entries(written))).of(check)).toMatchObject([{ agent: 'codex', severity: 'error' }]);
    expect(await fixed(entries(written))).toContain(`${meant}\n`);
  });

  test.each([
    ['invalid-setting', '"src/*.ts" = "write"'],
    ['invalid-setting', '"/etc" = "deny"'],
    ['invalid-setting', '"../other" = "write"'],
    ['duplicate-key', '"src" = "write"\n"src" = "read"'],
    ['unsupported-pattern', '"!vault/a.txt" = "deny"'],
  ])('%s does not guess at %s', async (check, written) => {
    expect((await lintedConfig(entries(written))).of(check)).toMatchObject([{ fix: null }]);
  });

  test('a write on one file is an error at its line', async () => {
    const { findings } = await lintedConfig(entries('"package.json" = "write"'));
    expect(findings).toMatchObject([{ check: 'invalid-setting', line: 7, column: 1, fix: { safe: false } }]);
  });

  test('a missed file is the witness', async () => {
    const { findings } = await lintedConfig(entries('"vault/*" = "deny"'));
    expect(findings).toMatchObject([{ witness: { read: 'vault/old/b.txt' }, fix: { safe: true } }]);
  });

  test('a name that sounds secret is no credential, and is not masked', async () => {
    const { findings } = await lintedConfig(entries('"./.git-credentials" = "deny"'));
    expect(findings).toMatchObject([{ check: 'invalid-setting', source: '"./.git-credentials" = "deny"' }]);
  });

  test('a bad entry is reported where only a subfolder selects its profile', async () => {
    const { of } = await linted(undefined, {
      [FILE]: entries('"./src" = "write"').replace('"team"', '":read-only"'),
      'web/.codex/config.toml': 'default_permissions = "team"\n',
    });
    expect(of('invalid-setting')).toMatchObject([{ file: FILE, line: 7, message: expect.stringContaining('in web/') }]);
  });

  test('a subfolder counts from itself', async () => {
    const { of } = await linted(undefined, { ...TREE, 'web/.codex/config.toml': entries('"web/private" = "deny"') });
    expect(of('misanchored-path')).toMatchObject([{ help: 'use "private" = "deny"' }]);
  });
});

describe('settings', () => {
  test.each([
    ['invalid-setting', 'error', 'approval_policy = "untrusted"\n', 'approval_policy = "on-request"\n'],
    ['invalid-syntax', 'error', 'sandbox_mode = "read-only"\r', 'sandbox_mode = "read-only"\n'],
    ['invalid-setting', 'error', 'sandbox_mode = "read_only"\n', 'sandbox_mode = "read-only"\n'],
    ['invalid-setting', 'error', '[features]\nhooks = "true"\n', '[features]\nhooks = true\n'],
    ['ignored-setting', 'error', 'sandboxMode = "read-only"\n', 'sandbox_mode = "read-only"\n'],
    ['ignored-setting', 'error', '[tui]\nsandbox_mode = "read-only"\n', 'sandbox_mode = "read-only"\n[tui]\n'],
    ['ignored-setting', 'warning', `sandbox_mode = "workspace-write"\n${PROFILE}`, PROFILE],
    ['ignored-setting', 'error', entries('vault = "deny"').replace('roots', 'root'), entries('vault = "deny"')],
    ['ignored-setting', 'error', entries('vault = "deny"').replace('system', 'sytem'), entries('vault = "deny"')],
    ['unsafe-mode', 'error', 'sandbox_mode = "danger-full-access"\n', 'sandbox_mode = "workspace-write"\n'],
    ['unsafe-mode', 'error', 'default_permissions = ":danger-full-access"\n', 'default_permissions = ":workspace"\n'],
    [
      'misanchored-path',
      'warning',
      '[sandbox_workspace_write]\nwritable_roots = ["src"]\n',
      '[sandbox_workspace_write]\nwritable_roots = ["../src"]\n',
    ],
  ])('%s gives the %s for %j', async (check, severity, written, meant) => {
    expect((await lintedConfig(written)).of(check)).toMatchObject([{ severity, fix: { safe: false } }]);
    expect(await fixed(written)).toBe(meant);
  });

  test.each([
    ['invalid-setting', 'default_permissions = "nobody"\n'],
    ['invalid-setting', '[permissions.team]\nextends = ":read-only"\n'],
    ['invalid-setting', '[permissions]\ndeny = ["Read(.env)"]\n'],
    ['invalid-setting', '[sandbox_workspace_write]\nwritable_roots = ["../package.json"]\n'],
    ['invalid-setting', '[agents]\nsandbox_mode = "read-only"\n'],
    ['ignored-setting', 'notify = ["say"]\n'],
    ['ignored-setting', `${PROFILE}vault = "deny"\n`],
    ['ignored-setting', `${PROFILE}[sandbox_workspace_write]\nnetwork_access = true\n`],
    ['ignored-setting', 'sandbox_mode = "workspace-write"\n[permissions.team]\nextends = ":read-only"\n'],
    ['misanchored-path', `${PROFILE}[permissions.team.filesystem]\n"/vault" = "deny"\n`],
    ['unsafe-mode', `${PROFILE}[permissions.team.filesystem]\n":root" = "write"\n`],
  ])('%s reports %j once', async (check, written) => {
    expect((await lintedConfig(written)).of(check)).toMatchObject([{ agent: 'codex', file: FILE }]);
  });

  test('a file that lies elsewhere is judged as the project file', async () => {
    const files = { 'templates/team.toml': 'sandbox_mode = "danger-full-access"\n', [FILE]: '= broken' };
    const { of } = await linted(undefined, files, { files: ['templates/team.toml'] });
    expect(of('unsafe-mode')).toMatchObject([{ file: 'templates/team.toml', line: 1, column: 16 }]);
    expect(of('invalid-syntax')).toEqual([]);
  });
});

test.each([
  '["mysql", "-u", "root", "-pcorrect-horse-42"]',
  '[\n  "vault",\n  "--token",\n  "correct-horse-42",\n]',
  `['curl', '-u', 'me:correct-horse-42']`,
])('the secret in %s is found and never printed', (pattern) => {
  const repo = repository({ '.codex/rules/default.rules': `prefix_rule(pattern=${pattern}, decision="allow")\n` });
  for (const args of [[], ['--format', 'json'], ['--unsafe-fixes', '--dry-run']]) {
    const { stdout } = repo.perms(['lint', ...args]);
    expect(stdout).toMatch(/secret-in-rule|\*{16}/);
    expect(stdout).not.toContain('horse');
  }
});

test('fixes keep comments and line ends, and are final after one run', async () => {
  const lines = ['"./src" = "write"', '"vault/*" = "deny"', '"Web" = "deny"', '"app/[id]" = "deny"', '"a" = "Deny"'];
  const property = fc.asyncProperty(
    fc.shuffledSubarray(lines, { minLength: 1 }),
    fc.constantFrom('\n', '\r\n'),
    fc.constantFrom('', '\uFEFF'),
    async (chosen, end, mark) => {
      const text = mark + entries(...chosen.map((line) => `${line} # why`)).replaceAll('\n', end);
      const once = await fixed(text);
      expect(once.startsWith(`${mark}default_permissions`)).toBe(true);
      expect(once.split(`# why${end}`)).toHaveLength(chosen.length + 1);
      expect((await lintedConfig(once)).findings).toEqual([]);
    },
  );
  await fc.assert(property, { seed: 4, numRuns: 8 });
});
