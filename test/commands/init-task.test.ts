import { describe, expect, test } from 'vitest';
import { example } from '../support/example.ts';
import { repository } from '../support/repository.ts';

const TEAM = '.claude/settings.json';
const LOCAL = '.claude/settings.local.json';

function init(repo, ...flags) {
  const result = repo.perms(['init', ...flags]);
  expect(result.status, result.stderr).toBe(0);
  return result;
}

function verdicts(repo, calls, { cwd = '.', agent = 'claude' } = {}) {
  const input = JSON.stringify(calls.map((call) => (typeof call === 'string' ? { edit: call } : call)));
  const { results } = repo
    .perms(['explain', '--calls', '-', '--agent', agent, '--format', 'json'], { input, cwd })
    .json();
  return results.map(({ verdict }) => verdict);
}

function allowed(repo, agent = 'claude') {
  const files = repo.git('ls-files').trim().split('\n');
  const all = verdicts(repo, files, { agent });
  return files.filter((_, index) => all[index] === 'allow');
}

const isTasklists = (path) => /tasklist/.test(path);

test('a feature allows its files and no other, under both agents, and a second run changes nothing', () => {
  const repo = example();
  init(repo, '--by-feature', 'tasklists', '--agent', 'all');
  const wanted = repo.git('ls-files').trim().split('\n').filter(isTasklists);
  expect(allowed(repo)).toEqual(wanted);
  expect(allowed(repo, 'codex')).toEqual(wanted);
  expect(verdicts(repo, ['deploy/release.sh', '.github/workflows/release.yml'])).toEqual(['deny', 'deny']);
  expect(repo.perms(['lint']).status).toBe(0);
  expect(init(repo, '--format', 'json').json().changes).toEqual([]);
  init(repo, '--remove');
  expect(repo.git('status', '--porcelain')).toBe('');
});

test('with coverage, only what is in both is allowed, and switching keeps every deny and no stale allow', () => {
  const repo = example();
  init(repo, '--by-coverage');
  const { deny } = repo.readJson(TEAM).permissions;
  init(repo, '--by-feature', 'tasklists');
  expect(allowed(repo).every((path) => path.startsWith('ui/app-react/tasklists/'))).toBe(true);
  expect(init(repo, '--by-feature', 'calendar').stdout).toContain('Moved Edit(/ui/app-react/tasklists/**) to ask');
  expect(allowed(repo)).toHaveLength(3);
  expect(verdicts(repo, ['ui/app-react/tasklists/tasks.ts', 'ui/app-react/new.ts', 'app/db/calendar.go'])).toEqual([
    'ask',
    'ask',
    'deny',
  ]);
  expect(repo.readJson(TEAM).permissions.deny).toEqual(deny);
});

test('features add up, an edited entry is obeyed, and the baseline wins', () => {
  const repo = repository({
    'a/x.ts': '',
    'a/Dockerfile': '',
    'b/y.ts': '',
    'c/z.ts': '',
    '.perms/config.jsonc': { version: 1, features: { one: ['a/**'], two: { globs: ['b'], aliases: ['second'] } } },
  });
  init(repo, '--by-feature', 'One', 'second');
  expect(allowed(repo)).toEqual(['a/x.ts', 'b/y.ts']);
  init(repo, '--no-by-feature');
  expect(allowed(repo)).toEqual([]);
});

test('an unknown feature writes nothing, and offers a near name', () => {
  const repo = example();
  const { status, stderr } = repo.perms(['init', '--by-feature', 'calender']);
  expect([status, repo.exists('.perms')]).toEqual([2, false]);
  expect(stderr).toContain('"calendar"');
});

describe('--local', () => {
  test("holds from a subfolder, leaves the team's files alone, and is undone", () => {
    const repo = example();
    const exclude = repo.read('.git/info/exclude');
    init(repo, '--local', '--by-feature', 'tasklists');
    expect(repo.git('status', '--porcelain')).toBe('');
    const reads = ['.env', '.env.local', '.env.example'].map((name) => ({ read: `../${name}` }));
    expect(
      verdicts(repo, ['db/tasklist.go', 'db/calendar.go', '../deploy/release.sh', ...reads], { cwd: 'app' }),
    ).toEqual(['allow', 'ask', 'deny', 'deny', 'deny', 'ask']);
    // A personal file protects no teammate.
    expect(
      repo
        .perms(['lint', '--format', 'json'])
        .json()
        .findings.map(({ check }) => check),
    ).toEqual(['missing-deploy-deny']);
    init(repo, '--local', '--remove');
    expect([repo.exists(LOCAL), repo.exists('.perms'), repo.read('.git/info/exclude')]).toEqual([
      false,
      false,
      exclude,
    ]);
  });

  test("says where a team allow reaches further, and does not disturb the team's init", () => {
    const repo = example();
    init(repo, '--by-coverage');
    repo.commit();
    expect(init(repo, '--local', '--by-feature', 'tasklists', '--max-rules', '2').stderr).toContain(
      'Edit(/ui/app-react/**) and Edit(/README.md) reach beyond',
    );
    expect(verdicts(repo, ['db/tasklist.go'], { cwd: 'app' })).toEqual(['deny']);
    expect(repo.perms(['lint']).stdout).toContain('No problems');
    const again = init(repo, '--format', 'json').json();
    expect([again.changes, again.warnings]).toEqual([[], []]);
  });

  test('refuses a file that git tracks', () => {
    const repo = example({ [LOCAL]: {} });
    expect(repo.perms(['init', '--local', '--by-feature', 'tasklists']).stderr).toContain('git rm');
    expect(repo.git('status', '--porcelain')).toBe('');
  });
});

test("--local repeats the team's handwritten deny, which does not load in a subfolder", () => {
  const repo = example({ [TEAM]: { permissions: { deny: ['Edit(/app/db/**)'] } } });
  init(repo, '--local', '--by-feature', 'tasklists');
  expect(verdicts(repo, ['db/tasklist.go', 'db/new.go', 'api/tasklist.go'], { cwd: 'app' })).toEqual([
    'deny',
    'deny',
    'allow',
  ]);
});

test('what lies beside a feature stays shut: ignored files under Codex, and the next Terraform file', () => {
  const repo = repository({
    '.gitignore': 'local.cfg\nsrc/b\n',
    'api/billing.go': '',
    'api/other.go': '',
    'src/billing/a.ts': '',
    'src/billing/main.tf': '',
  });
  repo.write({ 'api/local.cfg': '', 'src/b': '' });
  init(repo, '--by-feature', 'billing', '--agent', 'all', '--unattended');
  expect(verdicts(repo, ['api/local.cfg', 'api/billing.go'], { agent: 'codex' })).toEqual(['ask', 'allow']);
  expect(verdicts(repo, ['src/billing/new.tf'])).toEqual(['deny']);
  expect(repo.readJson(TEAM).permissions.ask).toContain('Edit(/src/b)');
  expect(repo.perms(['init', '--check']).status).toBe(0);
  expect(repo.perms(['--fix=true', 'lint']).status).toBe(2);
});

test('no task or coverage allows a file that says what the tasks run, unless it is pinned', () => {
  const scripts = { scripts: { test: 'vitest cart' } };
  const repo = repository({
    '.gitignore': 'coverage/\n',
    'package.json': scripts,
    'routes.ts': 'cart\n',
    ...Object.fromEntries(['a.ts', 'b.ts', 'Makefile'].map((name) => [`cart/${name}`, 'x\n'])),
    'lib/c.ts': 'x\n',
    'lib/package.json': scripts,
    'cart/package.json': scripts,
  });
  init(repo, '--by-feature', 'cart', '--with-related', '--agent', 'all');
  expect(allowed(repo)).toEqual(['cart/a.ts', 'cart/b.ts', 'routes.ts']);
  expect(allowed(repo, 'codex')).toEqual(['cart/a.ts', 'cart/b.ts']);
  repo.write({ 'coverage/lcov.info': 'SF:lib/c.ts\nDA:1,1\nend_of_record\n' });
  init(repo, '--no-by-feature', '--by-coverage');
  expect(allowed(repo)).toEqual(['lib/c.ts']);
  repo.write({
    '.perms/config.jsonc': { version: 1, byCommits: { paths: ['cart'] }, pins: { 'cart/Makefile': 'allow' } },
  });
  init(repo);
  expect(allowed(repo)).toEqual(['cart/Makefile', 'cart/a.ts', 'cart/b.ts']);
});
