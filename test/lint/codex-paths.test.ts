import { expect, test } from 'vitest';
import { profile } from '../support/codex.ts';
import { linted } from '../support/lint.ts';

const CONFIG = '.codex/config.toml';
const WORKFLOW = { '.github/workflows/ci.yml': 'on: push\n' };
const SOURCE = { 'src/a.ts': '', 'src/lib/b.ts': '' };

const withProfile = (entries, files = {}, options = {}, base = ':workspace') =>
  linted(undefined, { [CONFIG]: profile(entries, { base, depth: 8 }), ...SOURCE, ...files }, options);
const messages = (findings) => findings.map(({ severity, message }) => `${severity}: ${message}`);

test('a writable deploy file is an error, and a read-only one is enough', async () => {
  expect((await withProfile({}, WORKFLOW)).of('missing-deploy-deny')).toMatchObject([
    { agent: 'codex', severity: 'error', help: expect.stringContaining('".github/workflows" = "read"') },
  ]);
  expect((await withProfile({ '.github': 'read' }, WORKFLOW)).of('missing-deploy-deny')).toEqual([]);
});

test('a folder that can be renamed is found, and the safe fix names it', async () => {
  const entries = { '.github/workflows': 'read' };
  expect((await withProfile(entries, WORKFLOW)).of('missing-deploy-deny')).toMatchObject([
    { severity: 'warning', message: expect.stringContaining('by renaming .github'), fix: { safe: true } },
  ]);
  const fixed = await withProfile(entries, WORKFLOW, { fix: true });
  expect(fixed.repo.read(CONFIG)).toContain('".github" = "write"\n".github/workflows" = "read"');
  expect([...fixed.of('missing-deploy-deny'), ...fixed.of('redundant-rule')]).toEqual([]);
});

test('a glob does not stop a new workflow', async () => {
  const { of } = await withProfile({ '.github/workflows/**': 'deny' }, WORKFLOW);
  expect(of('missing-deploy-deny')).toMatchObject([{ witness: { write: '.github/workflows/new-ci.yml' } }]);
});

test('a secret is readable until an entry reaches it', async () => {
  const secrets = { '.env': '', 'api/.env': '' };
  expect((await withProfile({ '.env': 'deny' }, secrets)).of('readable-secret')).toMatchObject([
    { witness: { read: 'api/.env' }, help: expect.stringContaining('"api/.env" = "deny"') },
  ]);
  expect((await withProfile({ '**/.env': 'deny' }, secrets)).of('readable-secret')).toEqual([]);
});

test("Codex keeps its own folder, but not Claude Code's settings or a script that its hook runs", async () => {
  const hooks = { hooks: { Stop: [{ hooks: [{ type: 'command', command: 'sh tools/guard.sh' }] }] } };
  const files = { '.codex/hooks.json': hooks, 'tools/guard.sh': '' };
  const byCodex = async (...given) =>
    messages((await withProfile(...given)).of('editable-guard').filter(({ agent }) => agent === 'codex'));
  expect(await byCodex({}, files)).toEqual([expect.stringContaining('tools/guard.sh, which Codex runs for Stop')]);
  expect(await byCodex({ tools: 'read' }, files)).toEqual([]);
  expect(await byCodex({}, { '.claude/settings.json': {} })).toEqual([expect.stringMatching(/^error.*\.claude/)]);
  expect(await byCodex({ '.claude/settings.json': 'read' }, { '.claude/settings.json': {} })).toEqual([
    expect.stringContaining('by renaming .claude'),
  ]);
});

test('an exception to a glob, and a read beside a write on the same path, never decide', async () => {
  const entries = { '**/.env*': 'deny', '.env.example': 'read', src: 'write', 'src/': 'read', 'src/lib': 'read' };
  expect(messages((await withProfile(entries, { '.env.example': '' })).of('shadowed-rule'))).toEqual([
    expect.stringMatching(/^warning: Codex still hides \.env\.example/),
    expect.stringMatching(/^error: "src" = "write".* so it is writable/),
  ]);
});

test.each([
  [{ src: 'read', 'src/lib': 'read' }, ['"src/lib" = "read"']],
  [{ src: 'write', 'src/lib': 'write' }, ['"src/lib" = "write"']],
  [{ src: 'write', 'src/': 'write' }, ['"src/" = "write"']],
  [{ src: 'deny', 'src/**/*.pem': 'deny' }, ['"src/**/*.pem" = "deny"']],
  [{ '**/*.pem': 'deny', '*.pem': 'deny' }, ['"*.pem" = "deny"']],
  [{ src: 'write', 'src/lib': 'write', 'src/lib/b.ts': 'read' }, []],
  [{ src: 'deny', 'src/lib': 'read', 'src/**/*.pem': 'deny' }, []],
  [{ '**/.env': 'deny', '.env': 'deny' }, []],
])('of %j, %j is redundant', async (entries, rules) => {
  const { of } = await withProfile(entries, {}, {}, ':read-only');
  expect(of('redundant-rule').map(({ rule }) => rule)).toEqual(rules);
});
