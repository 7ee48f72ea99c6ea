import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { mondayOf, parseSince } from '../../src/stats/time.ts';
import { repository } from '../support/repository.ts';
import { schemaErrors } from '../support/schemas.ts';
import { bash, edit, logRun, times, transcript } from './support.ts';

const INTERRUPT = '[Request interrupted by user]';
const FILES = {
  'src/a.ts': 'export {};\n',
  'package.json': { scripts: { build: 'tsc', docs: 'typedoc', ship: 'terraform apply', bundle: 'npm run ship' } },
};

function statsOf(repo, ...flags) {
  const { status, stderr, json } = repo.perms(['stats', '--format', 'json', ...flags]);
  expect(status, stderr).toBe(0);
  expect(schemaErrors('stats', json())).toEqual([]);
  return json();
}
const names = (rows) => rows.map(({ name }) => name).sort();

describe('counting', () => {
  test('keeps the ways of stepping in apart, by week, date and branch', () => {
    const repo = repository(FILES);
    logRun(repo, [edit('approved', 'src/a.ts'), bash('refused', 'ls && git push origin')], { day: '2026-03-01' });
    logRun(repo, [INTERRUPT, 'again'], { branch: 'epic/pay' });
    logRun(repo, [bash('denied', 'npm run ship'), bash('allowed', 'ls')]);
    const file = logRun(repo, []);
    repo.write({ [file]: `${repo.read(file)}{"type":"user","mess\n` });
    const { total, weeks, logs, folders, commands } = statsOf(repo);
    expect(total).toMatchObject({ runs: 4, steppedIn: 2, oneIn: 2, calls: 4 });
    expect(total).toMatchObject({ approvals: 1, refusals: 1, interruptions: 1, followUps: 1, denials: 1 });
    expect(weeks.map(({ week, runs }) => `${week} ${runs}`)).toEqual(['2026-02-23 1', '2026-03-02 3']);
    expect(logs.brokenLines).toBe(1);
    expect([names(folders), names(commands)]).toEqual([['src/'], ['git push', 'npm run ship']]);
    expect(repo.perms(['stats'], { cwd: 'src' }).stdout).toContain('1 run in 2: 2 of 4 runs');
    expect(statsOf(repo, '--since', '2026-03-02').total).toMatchObject({ runs: 3, approvals: 0 });
    expect(statsOf(repo, '--branch', 'epic/*').total).toMatchObject({ runs: 1, interruptions: 1 });
    expect(statsOf(repo, '--agent', 'codex').total.runs).toBe(0);
  });

  test('says "not recorded" where a log has no decisions, and still replays it', () => {
    const repo = repository(FILES);
    logRun(repo, [edit('ran', 'src/a.ts'), bash('ran', 'ls')]);
    const { total, replay } = statsOf(repo, '--replay');
    expect(total).toMatchObject({ approvals: null, unrecorded: 2 });
    expect(replay).toMatchObject({ prompts: 0, unrecorded: 2, unrecordedNowAsked: 1 });
    const { stdout } = repo.perms(['stats']);
    expect(stdout).toContain('not recorded');
    expect(stdout).not.toContain('Nobody had to');
  });

  test("replays under today's rules, and tells what a person had refused", () => {
    const permissions = { allow: ['Edit(/src/**)', 'Bash(npm run build)'], deny: ['Bash(npm run ship)'] };
    const repo = repository({ ...FILES, '.claude/settings.json': { permissions } });
    const steps = [...times(2, edit('approved', 'src/a.ts')), bash('refused', 'npm run build')];
    logRun(repo, [...steps, bash('approved', 'npm run ship'), edit('approved', 'b.md'), edit('allowed', 'b.md')]);
    expect(statsOf(repo, '--replay').replay).toMatchObject({
      prompts: 5,
      saved: 3,
      refusedNowAllowed: 1,
      nowDenied: 1,
      stillAsked: 1,
      allowedNowAsked: 1,
    });
    expect(repo.perms(['stats', '--replay']).stdout).toContain('would have saved 3 of 5 prompts');
  });
});

describe('whose runs', () => {
  test('worktrees and subfolders count; a sibling and a nested repository do not', () => {
    const repo = repository(FILES);
    repo.git('worktree', 'add', '-q', `${repo.home}/other`);
    repo.git('init', '-q', 'nested');
    for (const cwd of [`${repo.home}/other`, `${repo.root}/.claude/worktrees/gone`, `${repo.root}-old`])
      logRun(repo, [edit('approved', `${cwd}/src/a.ts`)], { cwd });
    logRun(repo, [{ ...bash('refused', 'make'), cwd: '/tmp' }], { cwd: `${repo.root}/src` });
    logRun(repo, [], { cwd: `${repo.root}/nested` });
    const { total, folders } = statsOf(repo);
    expect(total).toMatchObject({ runs: 3, approvals: 2, refusals: 1 });
    expect(folders).toMatchObject([{ name: 'src/', approvals: 2 }]);
  });

  test("copied logs have another machine's paths", () => {
    const repo = repository(FILES);
    const run = (cwd) => transcript(cwd, [edit('approved', `${cwd}/src/a.ts`)]);
    repo.write({
      '~/ci/a/1.jsonl': run('/home/runner/work/project/project'),
      '~/ci/a/2.jsonl': run('D:\\a\\project'),
      '~/ci/b/3.jsonl': run('/srv/project-old'),
    });
    const logs = (folder, ...flags) => statsOf(repo, '--logs', repo.locate(folder), ...flags);
    expect(logs('~/ci')).toMatchObject({ logs: { otherRuns: 1 }, folders: [{ name: 'src/', approvals: 2 }] });
    expect(logs('~/ci', '--checkout', '/srv/project-old').total.runs).toBe(1);
    const guessed = logs('~/ci/b');
    expect(guessed.folders).toMatchObject([{ name: 'src/', approvals: 1 }]);
    expect(guessed.notes[0]).toContain('all are counted');
  });
});

test('no prompt, content, argument, URL or outside path is shown', () => {
  const repo = repository(FILES);
  const lines = [
    'CANARY=CANARY curl -H CANARY https://CANARY.test > CANARY',
    'git CANARY',
    'git -C CANARY commit -m CANARY',
    'npm run CANARY',
    'npm run build -- CANARY',
    'make CANARY',
    'sudo CANARY',
    'npx CANARY',
    'python CANARY.py',
    '/opt/CANARY/CANARY',
    '../CANARY',
    '$CANARY x',
    'bash -c CANARY',
    'cat <<E\nCANARY\nE',
    "echo 'CANARY",
    'CANARY '.repeat(20_000),
  ];
  const steps = ['approved', 'denied'].flatMap((outcome) => [
    ...lines.map((line) => bash(outcome, line)),
    ...['/CANARY/a', 'src/../../CANARY/a', 'src/CANARY/CANARY'].map((path) => edit(outcome, path)),
    { outcome, name: 'WebFetch', input: { url: 'https://CANARY.test/CANARY' } },
    { outcome, name: 'mcp__db__query', input: { sql: 'CANARY' } },
  ]);
  for (let run = 0; run < 3; run++) logRun(repo, [...steps, 'CANARY'], { branch: 'CANARY' });
  for (const format of ['text', 'json']) {
    const { status, stdout, stderr } = repo.perms(['stats', '--replay', '--format', format]);
    expect(status, stderr).toBe(0);
    expect(stdout).toContain('mcp__db__query');
    expect(stdout + stderr).not.toMatch(/canary/i);
    expect(stdout + stderr).not.toContain(repo.home);
  }
});

describe('suggestions', () => {
  const record = (path, hit) =>
    `SF:${path}\n${Array.from({ length: 10 }, (_, line) => `DA:${line + 1},${line < hit ? 1 : 0}\n`).join('')}end_of_record\n`;
  const HITS = { 'good/a.ts': 10, 'fine/a.ts': 10, 'so-so/a.ts': 6, 'deploy/a.ts': 10, 'migrations/a.ts': 10 };
  function covered(...flags) {
    const repo = repository({
      ...FILES,
      ...Object.fromEntries(Object.keys(HITS).map((path) => [path, 'run();\n'.repeat(10)])),
      'deploy/main.tf': '',
      'coverage/lcov.info': Object.entries(HITS)
        .map(([path, hit]) => record(path, hit))
        .join(''),
    });
    expect(repo.perms(['init', '--by-coverage', ...flags]).status).toBe(0);
    return repo;
  }
  const verdict = (repo, ...call) => repo.perms(['explain', ...call, '--format', 'json']).json().results[0].verdict;
  function paste(repo, { file, text }) {
    const old = repo.read(file);
    const allow = JSON.parse(`{${text}}`).permissions?.allow;
    repo.write({
      [file]: allow ? { permissions: { allow } } : old.replace('"version": 1', () => `${text}, "version": 1`),
    });
    expect(repo.perms(['init']).status).toBe(0);
  }

  test('work when pasted, and open no gate or deploy path', () => {
    const repo = covered('--max-rules', '0');
    const commands = ['npm run docs', 'npm run ship', 'npm run bundle', 'git push', 'bash'];
    logRun(repo, [
      ...Object.keys(HITS).flatMap((path) => times(3, edit('approved', path))),
      edit('refused', 'fine/a.ts'),
      ...commands.flatMap((line) => times(3, bash('approved', line))),
      ...times(3, edit('denied', 'deploy/main.tf')),
    ]);
    const { suggestions } = statsOf(repo);
    expect(suggestions.map(({ kind, subject }) => `${kind} ${subject}`).sort()).toEqual([
      'allow good/',
      'allow npm run docs',
      'instructions deploy/',
      'test-first so-so/',
    ]);
    const verdicts = () => [verdict(repo, 'good/a.ts'), verdict(repo, '--bash', 'npm run docs')];
    expect(verdicts()).toEqual(['ask', 'ask']);
    for (const { entry } of suggestions) if (entry) paste(repo, entry);
    expect(verdicts()).toEqual(['allow', 'allow']);
  });

  test('drop the allows that ten runs never used', () => {
    const repo = covered();
    const allow = ['Bash(make a)', 'Bash(make b)', 'Bash(make c)'];
    repo.write({ '.claude/settings.local.json': { permissions: { allow } } });
    for (let run = 0; run < 9; run++) logRun(repo, [bash('allowed', 'make a && make b'), edit('allowed', 'good/a.ts')]);
    expect(statsOf(repo).suggestions).toEqual([]);
    logRun(repo, []);
    const { suggestions } = statsOf(repo);
    expect(suggestions.map(({ subject }) => subject).sort()).toEqual(['Bash(make c)', 'Edit(/fine/**)']);
    paste(repo, suggestions.find(({ entry }) => entry).entry);
    expect(verdict(repo, 'fine/a.ts')).toBe('ask');
  });
});

describe('flags', () => {
  test('bad ones name their cause', () => {
    const repo = repository(FILES);
    for (const [flags, cause] of [
      [['--since', '2026-02-30'], 'takes a date or a span'],
      [['--logs', 'nowhere'], 'does not exist'],
      [['--logs', 'src'], 'found no log'],
      [['--checkout', 'src'], 'absolute path'],
    ]) {
      expect(repo.perms(['stats', ...flags])).toMatchObject({ status: 2, stderr: expect.stringContaining(cause) });
    }
  });

  test('a span counts back from now, and a week starts on the Monday before', () => {
    const week = 7 * 86_400_000;
    fc.assert(
      fc.property(fc.integer({ min: 0, max: 4e12 }), (time) => {
        expect(parseSince(' 4W', time)).toBe(time - 4 * week);
        expect(parseSince(new Date(time).toISOString(), 0)).toBe(time);
        const monday = new Date(mondayOf(time));
        expect([monday.getUTCDay(), Math.floor((time - monday.getTime()) / week)]).toEqual([1, 0]);
      }),
    );
  });
});
