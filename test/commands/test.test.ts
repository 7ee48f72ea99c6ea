import { rmSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { profile } from '../support/codex.ts';
import { example } from '../support/example.ts';
import { repository } from '../support/repository.ts';
import { schemaErrors } from '../support/schemas.ts';

const CONFIG = '.perms/config.jsonc';
const SETTINGS = '.claude/settings.json';

function project(permissions, tests, more = {}) {
  const files = { 'billing/pay.ts': '', 'billing/old/tax.ts': '', 'src/a.ts': '', ...more };
  return repository({ [SETTINGS]: { permissions }, [CONFIG]: { version: 1, tests }, ...files }, { commit: false });
}

function run(repo, args = [], options = {}) {
  const { status, json } = repo.perms(['test', '--format', 'json', ...args], options);
  expect(schemaErrors('test', json())).toEqual([]);
  return { exit: status, ...json(), statuses: json().results.map((each) => each.status) };
}

test('each kind of call is tested, the same from any folder, and a failure names its rule and line', () => {
  const repo = project({ allow: ['Bash(npm run *)', 'Edit(/src/**)'], deny: ['Read(.env)', 'Read(~/.aws/**)'] }, [
    { bash: 'npm run deploy', expect: 'ask', reason: 'it ships' },
    { edit: 'src', expect: 'allow' },
    { read: '.env', expect: 'deny' },
    { read: '~/.aws/**', expect: 'deny' },
    { fetch: 'https://example.com/', expect: 'ask' },
    { tool: 'mcp__db__query', expect: 'ask' },
  ]);
  expect(run(repo, [], { cwd: 'billing' })).toMatchObject({ exit: 1, summary: { pass: 5, fail: 1 } });
  expect(repo.perms(['test']).stdout).toMatch(
    /FAIL +ask +allow +bash npm run deploy\n.*Bash\(npm run \*\).*\n.*it ships\n.*config.jsonc:4\n/,
  );
});

test('personal settings count once git shares them', () => {
  const local = '.claude/settings.local.json';
  const more = { '.gitignore': local, [local]: { permissions: { allow: ['Bash(npm run deploy)'] } } };
  const repo = project({}, [{ bash: 'npm run deploy', expect: 'ask' }], more);
  expect(run(repo).statuses).toEqual(['pass']);
  repo.git('add', '-f', local);
  expect(run(repo).statuses).toEqual(['fail']);
});

describe('"nothing under billing/** is ever allowed"', () => {
  const never = [{ edit: 'billing/**', expect: ['ask', 'deny'], mode: 'all' }];

  test('holds with an ask rule, and not with none', () => {
    expect(run(project({ ask: ['Edit(/billing/**)'] }, never)).statuses).toEqual(['pass']);
    expect(run(project({}, never)).results[0].probes[0]).toMatchObject({ status: 'fail', mode: 'acceptEdits' });
  });

  test.each([
    [{ allow: ['Edit(/billing/old/**)'] }, 'billing/old/tax.ts'],
    [{ allow: ['Edit(/billing/later/**)'] }, 'billing/later/new-file.txt'],
    [{ allow: ['Edit(*.md)'] }, 'billing/x.md'],
    [{ allow: ['Edit(/billing/**)'], deny: ['Edit(*.ts)'] }, 'billing/new-file.txt'],
  ])('fails with %j, also for files that could be made', (permissions, edit) => {
    const { results } = run(project(permissions, [{ edit: 'billing/**', expect: ['ask', 'deny'] }]));
    expect(results[0].probes[0]).toMatchObject({ status: 'fail', call: { edit } });
  });
});

test('a glob that matches no file is noted', () => {
  const { notes } = run(project({}, [{ edit: 'biling/**', expect: 'ask' }]));
  expect(notes.join()).toContain('no file matches biling/**');
});

test("one person's settings, and ignored files, change nothing", () => {
  const deny = { permissions: { deny: ['Edit(/src/**)'] } };
  const tests = [{ edit: 'src/a.ts', expect: 'deny' }];
  const more = { '.claude/settings.local.json': deny, '~/.claude/settings.json': { permissions: { deny: ['Edit'] } } };
  const { statuses, notes } = run(project(deny.permissions, tests, { ...more, '.gitignore': '.claude/\n' }));
  expect(statuses).toEqual(['fail']);
  expect(notes.join()).toContain(`Git ignores ${SETTINGS}`);
});

test('a test is for every agent unless it names one, or a mode; Codex meets a denied edit by asking', () => {
  const tests = [
    { edit: 'billing/**', expect: 'deny' },
    { edit: 'src/a.ts', expect: 'allow', agent: 'codex' },
    { edit: 'src/a.ts', expect: 'deny', mode: 'dontAsk' },
  ];
  const repo = project({ deny: ['Edit(/billing/**)'] }, tests, { '.codex/config.toml': profile({ billing: 'read' }) });
  const { exit, results } = run(repo);
  expect([exit, ...results.map(({ agent }) => agent)]).toEqual([0, 'claude', 'claude', 'codex', 'codex']);
  expect(run(repo, ['--agent', 'codex']).results).toHaveLength(2);
});

test.each([
  [[{ expect: 'ask' }], ':4: a test needs exactly one of'],
  [[{ edit: 'a', read: 'a', expect: 'ask' }], 'exactly one of'],
  [[{ edit: 'a', expect: 'block' }], 'must be "allow", "ask" or "deny"'],
  [[{ edit: 'a', expect: ['allow', 'ask', 'deny'] }], 'cannot fail'],
  [[{ edit: 'a', expect: 'ask', mode: 'yolo' }], 'no mode "yolo"'],
  [[{ edit: 'a', expect: 'ask', mode: 'plan', agent: 'codex' }], 'Codex has no modes'],
  [[{ edit: '../a', expect: 'ask' }], ':4: the glob "../a"'],
  [[], 'nothing to test'],
])('%j is refused', (tests, message) => {
  const { status, stderr } = project({}, tests).perms(['test']);
  expect(stderr).toContain(message);
  expect(status).toBe(2);
});

describe('the tests that init seeds', () => {
  test('pass, catch a broken deny, and go with --remove', () => {
    const repo = example();
    repo.perms(['init', '--by-coverage', '--agent', 'all']);
    expect(run(repo).summary).toMatchObject({ fail: 0 });
    const settings = repo.read(SETTINGS);
    repo.write({ [SETTINGS]: settings.replace('Edit(/deploy/', 'Write(/deploy/') });
    expect(run(repo).exit).toBe(1);
    repo.write({ [SETTINGS]: settings });
    repo.perms(['init', '--remove']);
    expect(repo.git('status', '--porcelain')).toBe('');
  });

  test.each([/ +\{ "read": ".env".*\n/, /,\s*"tests": \[.*\]/s])('stay deleted: %s', (seeds) => {
    const repo = repository({ 'deploy/prod.sh': '' });
    repo.perms(['init']);
    expect(repo.read(CONFIG)).toMatch(seeds);
    const edited = repo.read(CONFIG).replace(seeds, '');
    repo.write({ [CONFIG]: edited });
    for (const _ of [1, 2]) expect(repo.perms(['init']).status).toBe(0);
    expect(repo.read(CONFIG)).toBe(edited);
  });

  test("never join a team's own, or a personal config", () => {
    const repo = project({}, []);
    repo.commit();
    repo.perms(['init']);
    expect(repo.readJson(CONFIG).tests).toEqual([]);
    rmSync(repo.locate('.perms'), { recursive: true });
    repo.perms(['init', '--local']);
    expect(repo.read('.perms/local/config.jsonc')).not.toContain('tests');
  });
});
