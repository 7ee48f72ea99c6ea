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
