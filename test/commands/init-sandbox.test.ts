import { readFileSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { PROJECT_ROOT, repository } from '../support/repository.ts';

const SETTINGS = '.claude/settings.json';
const FILES = {
  '.gitignore': '.env\nprod.tfvars\n',
  '.env.example': 'KEY=\n',
  Dockerfile: 'FROM node\n',
  'app/[id]/page.ts': 'x\n',
  'app/[key]/notes.txt': 'x\n',
  'app/i/page.ts': 'x\n',
  ...Object.fromEntries(
    ['a', 'b', 'c', 'd', 'e', 'f']
      .flatMap((name) => [`${name}/main.tf`, `${name}/app.ts`])
      .map((path) => [path, 'x\n']),
  ),
};
const config = (more) => ({ '.perms/config.jsonc': { version: 1, ...more } });
const init = (repo, ...flags) => repo.perms(['init', '--agent', 'claude', '--sandbox', ...flags]);
const pending = (repo, ...flags) =>
  repo
    .perms(['init', '--dry-run', '--format', 'json', ...flags])
    .json()
    .changes.map(({ path }) => path);
const flat = (text) => text.replace(/\s+/g, ' ');

function scriptVerdicts(repo, paths, cwd = '.') {
  const input = JSON.stringify(paths.map((path) => ({ script: repo.locate(path) })));
  const { results } = repo
    .perms(['explain', '--agent', 'claude', '--calls', '-', '--format', 'json'], { input, cwd })
    .json();
  return results.map(({ verdict }) => verdict);
}

test('holds a script to globs and brackets, lints clean, settles, and is undone', () => {
  const repo = repository({ ...FILES, ...config({ pins: { 'app/\\[id\\]/**': 'deny' } }) });
  const { stdout, stderr } = init(repo);
  expect(stderr).toBe('');
  expect(flat(stdout)).toContain('new files that match Edit(/**/*.tf)');
  expect(repo.readJson(SETTINGS).sandbox).toMatchObject({
    enabled: true,
    failIfUnavailable: true,
    allowUnsandboxedCommands: false,
    autoAllowBashIfSandboxed: false,
  });
  const closed = ['Dockerfile', 'a/main.tf', 'app/[id]/page.ts', 'app/[id]/new.ts'];
  expect(scriptVerdicts(repo, closed)).toEqual(closed.map(() => 'deny'));
  expect(scriptVerdicts(repo, ['a/app.ts', 'app/i/page.ts', 'a/new.tf'])).toEqual(['allow', 'allow', 'allow']);
  expect(repo.perms(['lint', '--format', 'json']).json().findings).toEqual([]);
  expect(pending(repo)).toEqual([]);
  repo.write({ 'a/new.tf': 'x\n' });
  expect(pending(repo)).toContain(SETTINGS);
  repo.perms(['init', '--no-sandbox']);
  expect(repo.readJson(SETTINGS).sandbox).toBeUndefined();
});

test('says that a script gets past without it, and that Codex does not need it', () => {
  expect(flat(repository(FILES).perms(['init', '--agent', 'claude']).stdout)).toContain('can get past every path rule');
  expect(repository(FILES).perms(['init', '--agent', 'codex', '--sandbox']).stderr).toContain('is for Claude Code');
});

test("spells out a person's denies, and leaves their settings as they were", () => {
  const theirs = {
    permissions: { deny: ['Edit(/**/app.ts)', 'Edit(notes.txt)'] },
    sandbox: { filesystem: { denyWrite: ['./b/main.tf'] } },
  };
  const repo = repository({ ...FILES, [SETTINGS]: theirs });
  const before = repo.read(SETTINGS);
  expect(init(repo, '--format', 'json').json().sandbox.writable).toEqual([]);
  expect(scriptVerdicts(repo, ['c/app.ts', 'app/[key]/notes.txt'])).toEqual(['deny', 'deny']);
  repo.perms(['init', '--remove']);
  expect(repo.read(SETTINGS)).toBe(before);
});

test('warns of each setting that defeats it, wherever it stands', () => {
  const repo = repository({
    ...FILES,
    [SETTINGS]: { permissions: { deny: ['Read(/app/\\[key\\]/**)'] }, sandbox: { allowUnsandboxedCommands: true } },
    '.claude/settings.local.json': { sandbox: { enabled: false } },
    '~/.claude/settings.json': { sandbox: { excludedCommands: ['node *'], failIfUnavailable: false } },
  });
  const { stdout, stderr } = init(repo);
  expect(flat(stderr)).toContain('sandbox.allowUnsandboxedCommands is true in .claude/settings.json:');
  expect(flat(stderr)).toContain('sandbox.enabled is false in .claude/settings.local.json:');
  expect(flat(stderr)).toContain('"node *"');
  expect(flat(stderr)).toContain('The sandbox drops Read(/app/\\[key\\]/**)');
  expect(stderr).not.toContain('failIfUnavailable');
  expect(flat(stdout)).toContain('can get past every path rule');
});

test('keeps the entry of an ignored file in a clone that lacks it', () => {
  const repo = repository({ ...FILES, 'a/prod.tfvars': 'x\n', ...config({ pins: { '**/*.tfvars': 'deny' } }) });
  init(repo);
  expect(scriptVerdicts(repo, ['a/prod.tfvars'])).toEqual(['deny']);
  rmSync(repo.locate('a/prod.tfvars'));
  expect(pending(repo)).toEqual([]);
});

test('hides what the Read rules miss, and shows only examples that are safe to show', () => {
  const repo = repository({
    ...FILES,
    'a/Server.PEM': 'x\n',
    'b/.env.example': 'x\n',
    ...config({ readPins: { 'app/\\[key\\]/**': 'deny', 'b/**': 'deny' } }),
  });
  repo.link('c/.env.sample', '../.env');
  repo.write({ '.env': 'KEY=1\n' });
  const { stdout, stderr } = init(repo);
  expect(stderr).toBe('');
  expect(flat(stdout)).toMatch(/Sandboxed tests cannot read [^:]+: a\/Server.PEM/);
  const { denyRead, allowRead, denyWrite } = repo.readJson(SETTINGS).sandbox.filesystem;
  expect(denyRead).toEqual(['./app/[key]', './a/Server.PEM']);
  expect(allowRead).toEqual(['./.env.example']);
  expect(denyWrite).toContain('./.env.example');
});

test('names the files that it cannot hold', () => {
  const many = Object.fromEntries(Array.from({ length: 200 }, (_, index) => [`f/z${index}.tf`, 'x\n']));
  const { sandbox, warnings } = init(repository({ ...FILES, ...many, 'a/what?.tf': 'x\n' }), '--format', 'json').json();
  expect(sandbox.writable).toEqual(expect.arrayContaining(['a/what?.tf', 'f/z99.tf']));
  expect(warnings.join('\n')).toMatch(/Only 200 paths[\s\S]*can still write \d+ denied files/);
});

test('names a denied link, which a script can replace unless its folder is closed', () => {
  const repo = repository({ ...FILES, ...config({ pins: { 'b/**': 'deny' } }) });
  for (const folder of ['a', 'b']) repo.link(`${folder}/shared.tf`, '../c/main.tf');
  expect(init(repo, '--format', 'json').json().sandbox.writable).toEqual(['a/shared.tf']);
});

test('with --local it holds from a subfolder, and touches no shared file', () => {
  const repo = repository(FILES);
  expect(init(repo, '--local').stderr).toBe('');
  expect(repo.git('status', '--porcelain')).toBe('');
  expect(scriptVerdicts(repo, ['a/main.tf', 'a/app.ts'], 'a')).toEqual(['deny', 'allow']);
  expect(pending(repo, '--local')).toEqual([]);
});

const PLAIN = { '.gitignore': 'dist\n', Dockerfile: 'FROM node\n', 'db/migrations/1.sql': 'x\n', 'src/a.ts': 'x\n' };
const commandVerdict = (repo, command) =>
  repo.perms(['explain', '--agent', 'claude', '--bash', command, '--format', 'json']).json().results[0].verdict;

test('lets commands run unasked, with what asks read-only and the caches open, and is checked and undone', () => {
  const repo = repository({ ...PLAIN, 'go.mod': 'module a\n', 'package.json': {} });
  const { stdout, stderr } = init(repo);
  expect(stderr).toBe('');
  expect(flat(stdout)).toContain('even once approved: db/migrations');
  const { sandbox, env } = repo.readJson(SETTINGS);
  expect(sandbox.filesystem.allowWrite).toEqual(['~/.cache/go-build', '~/Library/Caches/go-build']);
  expect(env).toEqual({ NPM_CONFIG_UPDATE_NOTIFIER: 'false' });
  expect(['./generate', 'git push'].map((command) => commandVerdict(repo, command))).toEqual(['allow', 'ask']);
  expect(scriptVerdicts(repo, ['db/migrations/2.sql', 'Dockerfile', 'src/a.ts'])).toEqual(['deny', 'deny', 'allow']);
  expect(repo.perms(['lint', '--format', 'json']).json().findings).toEqual([]);
  expect(repo.perms(['init', '--check', '--format', 'json']).json().drift).toEqual([]);
  const written = repo.read('.gitignore');
  repo.write({ '.gitignore': PLAIN['.gitignore'] });
  expect(repo.perms(['init', '--check', '--format', 'json']).json().drift).toMatchObject([{ file: '.gitignore' }]);
  repo.write({ '.gitignore': written });
  repo.perms(['init', '--remove']);
  expect(repo.git('status', '--porcelain')).toBe('');
});

const own = (settings) => ({ [SETTINGS]: settings });

test.each([
  ['outside the scope', {}, ['--unattended']],
  ['outside the scope', {}, ['--by-feature', 'src']],
  ['create a file that matches **/*.sql', config({ pins: { '**/*.sql': 'ask' } })],
  ['read src/**', config({ readPins: { 'src/**': 'ask' } })],
  ['write coverage/**, which has to stay open', { 'coverage/lcov.info': 'SF:src/a.ts\nDA:1,1\nend_of_record\n' }],
  ['the rule Edit(*.lock)', own({ permissions: { ask: ['Edit(*.lock)'] } })],
  ['the rule Read(token)', own({ permissions: { deny: ['Read(token)'] } })],
  ['the rule Bash', own({ permissions: { ask: ['Bash'] } })],
  ['overrule your settings', own({ sandbox: { autoAllowBashIfSandboxed: false } })],
])('keeps the prompts, and says why: %s', (reason, files, flags = []) => {
  const repo = repository({ ...PLAIN, ...files });
  expect(flat(init(repo, ...flags).stdout)).toContain(reason);
  expect(commandVerdict(repo, './generate')).toBe('ask');
  expect(scriptVerdicts(repo, ['db/migrations/1.sql'])).toEqual(['allow']);
});

test('keeps the prompts where a command could replace a denied link', () => {
  const repo = repository({ ...PLAIN, ...config({ pins: { 'src/b.ts': 'deny' } }) });
  repo.link('src/b.ts', 'a.ts');
  expect(flat(init(repo).stdout)).toContain('replace the link src/b.ts');
});

test("holds a person's literal ask, and warns of their auto-allow only where it opens something", () => {
  const theirs = own({
    permissions: { ask: ['Edit(/src/**)'], deny: ['Read(.env)'] },
    sandbox: { autoAllowBashIfSandboxed: true },
  });
  const repo = repository({ ...PLAIN, ...theirs });
  expect(init(repo).stderr).toBe('');
  expect(scriptVerdicts(repo, ['src/new.ts'])).toEqual(['deny']);
  expect(flat(init(repo, '--unattended').stderr)).toContain('autoAllowBashIfSandboxed is true');
});

test.each([[[]], [['--local']]])('git ignores the placeholders, and no real file or folder: %j', (flags) => {
  const { '.gitignore': _, ...files } = PLAIN;
  const pins = config({ pins: { 'src/é a.ts': 'deny', 'infra/**': 'deny' } });
  const repo = repository({ ...files, ...pins, '.vscode/tasks.json': {} });
  const ignored = (paths) =>
    repo
      .git('check-ignore', '--verbose', '--non-matching', '.bashrc', ...paths)
      .trim()
      .split('\n')
      .slice(1)
      .map((line) => /^[^:]+:\d+:[^!]/.test(line));
  repo.write({ '.git/info/exclude': '/.bashrc\n' });
  init(repo, ...flags);
  const placeholders = ['.zshrc', '.mcp.json', '.claude/agents', '.codex', 'infra', 'src/é a.ts'];
  expect(ignored(placeholders)).toEqual(placeholders.map(() => true));
  repo.write({ '.claude/skills/a/SKILL.md': 'x\n', 'infra/a': 'x\n' });
  expect(ignored(['.claude/skills/a/SKILL.md', 'infra/a', '.vscode/new.json'])).toEqual([false, false, false]);
  repo.perms(['init', '--no-sandbox', ...flags]);
  expect(ignored(['.zshrc'])).toEqual([false]);
  expect(repo.git('status', '--porcelain')).not.toContain('.gitignore');
});

test('settles with both agents and a fence, where it has to create .gitignore', () => {
  const { '.gitignore': _, ...files } = PLAIN;
  const repo = repository(files);
  repo.perms(['init', '--agent', 'all', '--sandbox', '--unattended']);
  expect(pending(repo)).toEqual([]);
  expect(repo.read('.gitignore')).not.toMatch(/AGENTS\.md|\.codex|\.perms$|perms\.md/m);
});

const RECORDED = JSON.parse(readFileSync(`${PROJECT_ROOT}/fixtures/verdicts/claude/sandbox-init.json`, 'utf8'));

test.each(RECORDED)('still writes the settings that the real agent was given: $name', ({ files, cwd }) => {
  const file = cwd ? '.claude/settings.local.json' : SETTINGS;
  const { [file]: recorded, ...others } = files;
  const pins = { 'app/\\[id\\]/**': 'deny', '**/*.tfvars': 'deny' };
  const repo = repository({ ...others, ...config({ pins, readPins: { 'app/\\[key\\]/**': 'deny' } }) });
  init(repo, ...(cwd ? ['--local'] : []));
  const written = JSON.parse(repo.read(file).replaceAll(repo.root, '/home/dev/project'));
  expect(written.sandbox).toEqual(recorded.sandbox);
  expect(written.permissions.deny).toEqual(expect.arrayContaining(recorded.permissions.deny));
});
