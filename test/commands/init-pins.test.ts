import { expect, test } from 'vitest';
import { claude } from '../../src/agents/claude/index.ts';
import { init } from '../../src/commands/init/index.ts';
import { openWorkspace } from '../../src/commands/shared/workspace.ts';
import { repository } from '../support/repository.ts';

const CONFIG = '.perms/config.jsonc';
const paths = [
  'web/Dockerfile',
  'web/a.ts',
  'web/lib/b.ts',
  'web/lib/q.sql',
  'deploy/run.sh',
  'deploy/a.md',
  'deploy/b.txt',
];
const files = Object.fromEntries(
  [...paths, 'docs/a.md', 'app/[id]/page.tsx', 'app/i/page.tsx', 'vault/README.md'].map((path) => [path, 'x\n']),
);
const repo = repository({ ...files, '.gitignore': 'vault/*.txt\n' });

async function pinned(config) {
  repo.git('clean', '-fdq');
  repo.write({ [CONFIG]: typeof config === 'string' ? config : { version: 1, ...config } });
  const { warnings } = await init({ cwd: repo.root });
  const { snapshot, context } = await openWorkspace({ cwd: repo.root });
  const settings = await claude.read(snapshot, context, ['project']);
  const verdict = (kind) => (target) => claude.decide(settings, { kind, target }, context).verdict;
  return { said: warnings.join('\n'), edit: verdict('edit'), read: verdict('read') };
}

test.each([
  [{ 'web/**': 'allow' }, { 'web/a.ts': 'allow', 'web/Dockerfile': 'deny' }],
  [{ 'web/*': 'allow' }, { 'web/a.ts': 'allow', 'web/Dockerfile': 'deny', 'web/lib/b.ts': 'ask' }],
  [{ 'web/Dockerfile': 'allow' }, { 'web/Dockerfile': 'allow' }],
  [{ 'web\\lib': 'deny' }, { 'web/lib/new.ts': 'deny', 'web/a.ts': 'ask' }],
  [
    { web: 'deny', 'web/a.ts': 'allow' },
    { 'web/a.ts': 'allow', 'web/lib/b.ts': 'deny' },
  ],
  [{ web: 'deny', 'web/**': 'allow' }, { 'web/a.ts': 'deny' }],
  [
    { 'deploy/b.txt': 'ask', 'deploy/*.md': 'allow' },
    { 'deploy/a.md': 'allow', 'deploy/b.txt': 'ask', 'deploy/run.sh': 'deny' },
  ],
  [{ 'deploy/typo.md': 'allow' }, { 'deploy/new.sh': 'deny' }],
  [{ '.git/hooks/pre-push': 'allow' }, { '.git/hooks/pre-commit': 'deny' }],
  [{ '.github/workflows/ci.yml': 'allow' }, { '.github/workflows/ci.yml': 'deny' }],
  [{ 'docs/?.md': 'allow' }, { 'docs/a.md': 'allow', 'docs/new.sh': 'ask' }],
  [{ 'app/[id]': 'allow' }, { 'app/[id]/page.tsx': 'allow', 'app/i/page.tsx': 'ask' }],
])('pins %j', async (pins, expected) => {
  const { edit } = await pinned({ pins });
  expect(Object.fromEntries(Object.keys(expected).map((path) => [path, edit(path)]))).toEqual(expected);
});

test.each([
  [{ '.env.test': 'allow' }, { '.env.test': 'allow', '.env.live': 'deny', 'web/.env.test': 'deny' }],
  [{ '.env.test': 'ask' }, { '.env.test': 'ask', '.env.live': 'deny' }],
  [{ '.env.example': 'deny' }, { '.env.example': 'deny' }],
  [{ 'vault/key?.txt': 'deny' }, { 'vault/key1.txt': 'deny', 'vault/README.md': 'allow' }],
  [{ vault: 'deny', 'vault/README.md': 'allow' }, { 'vault/ignored.txt': 'deny' }],
])('readPins %j', async (readPins, expected) => {
  const { read } = await pinned({ readPins });
  expect(Object.fromEntries(Object.keys(expected).map((path) => [path, read(path)]))).toEqual(expected);
});

test('a pin that does less than it seems to is named', async () => {
  const { said } = await pinned({ pins: { gone: 'deny', '*.sql': 'deny', '.perms/x': 'allow', 'docs/?.md': 'deny' } });
  expect(said).toContain('"gone" matches no file');
  expect(said).toContain('misses web/lib/q.sql');
  expect(said).toContain('.perms/** is always denied');
  expect(said).toContain('No rule can say "docs/?.md" exactly');
});

test.each([
  ['{ "version": 1, "pin": {} }', '1:17: unknown key "pin"'],
  ['{ "version": 2, "future": true }', 'format version 2, from a newer perms'],
  ['{ "version": 1, "pins": { "a": "yes" } }', 'must be "allow", "ask" or "deny"'],
  ['{ "version": 1, "pins": { "a": "deny", "a": "allow" } }', '"a" is given twice'],
  ['<<<<<<< HEAD\n{}', 'merge conflict'],
  ['', 'is empty'],
  [{ byCoverage: { allowAt: 0.57 } }, 'for 57% give 57'],
  [{ pins: { '': 'allow' } }, 'is empty'],
  [{ pins: { '../x': 'deny' } }, 'not supported'],
  [{ readPins: { '//etc/keys': 'deny' } }, 'not a path in the repository'],
  [{ readPins: { 'Read(.env)': 'deny' } }, 'not a path in the repository'],
])('refuses the config %j', async (config, message) => {
  await expect(pinned(config)).rejects.toThrow(message);
  expect(repo.exists('.claude')).toBe(false);
});

test('a pin beats coverage, either way', async () => {
  const record = (path, hits) => `SF:${path}\nDA:1,${hits}\nend_of_record\n`;
  const covered = repository({
    'old/a.ts': 'x\n',
    'old/b.ts': 'x\n',
    'new/c.ts': 'x\n',
    'lcov.info': record('old/a.ts', 0) + record('old/b.ts', 0) + record('new/c.ts', 1),
    [CONFIG]: { version: 1, pins: { 'old/a.ts': 'allow', new: 'deny' } },
  });
  await init({ cwd: covered.root, byCoverage: [] });
  const { allow, deny } = covered.readJson('.claude/settings.json').permissions;
  expect(allow.filter((rule) => rule.startsWith('Edit('))).toEqual(['Edit(/old/a.ts)']);
  expect(deny.filter((rule) => /\/(old|new)/.test(rule)).sort()).toEqual(['Edit(/new/**)', 'Edit(/old/b.ts)']);
});
