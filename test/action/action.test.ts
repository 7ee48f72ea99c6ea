import { afterEach, beforeEach, describe, expect, test } from 'vitest';
import { repository } from '../support/repository.ts';
import { BOT, mockGitHub, PERSON } from './github.ts';
import { runAction } from './runner.ts';

const MARKER = '<!-- perms diff -->';
const settings = (...deny) => ({ '.claude/settings.json': { permissions: { deny } } });
const WIDER = settings();
const QUIET = { 'lint-fail-on': 'never' };

let github: Awaited<ReturnType<typeof mockGitHub>>;
beforeEach(async () => {
  github = await mockGitHub();
});
afterEach(() => github.close());

/** A pull request, checked out as its trial merge, after main has moved on from the base that the event names. */
function pullRequest(files, later = {}) {
  const repo = repository({ ...settings('Edit(/app/**)'), 'app/a.ts': 'x\n' });
  const tip = () => ({ sha: repo.git('rev-parse', 'HEAD').trim() });
  const base = tip();
  repo.git('checkout', '-qb', 'change');
  repo.commit(files);
  const event = { pull_request: { number: 7, base, head: tip() } };
  github.head = event.pull_request.head.sha;
  repo.git('checkout', '-q', 'main');
  repo.commit(later, 'later');
  repo.git('checkout', '-qb', 'merge');
  repo.git('merge', '-q', '--no-ff', '-m', 'merge', 'change');
  const run = (inputs = {}, workspace = repo.root) =>
    runAction(repo, github, event, { ...QUIET, ...inputs }, workspace);
  return { repo, event, run };
}

describe('the comment', () => {
  test('is posted once, beside the summary, and a gate fails the job', async () => {
    const { run } = pullRequest(WIDER);
    const first = await run();
    expect(first.status).toBe(0);
    expect(first.summary).toMatch(/Widens.*app/);
    expect(github.comments[0].body).toMatch(/^<!-- perms diff -->[\s\S]*Widens/);
    const second = await run({ 'fail-on': 'out-of-scope, widening' });
    expect(second.status).toBe(1);
    expect(second.commands).toMatch(/^::error title=perms::This job fails on .*widening/m);
    expect(github.comments).toMatchObject([{ body: expect.stringContaining('`/perms accept`') }]);
    await run({ 'fail-on': 'widening' });
    expect(github.writes).toEqual(['POST issues/7/comments', 'PATCH issues/comments/1']);
  });

  test.each([
    ['write', BOT, PERSON],
    ['personal', PERSON, BOT],
  ])("with the token %s, is found on a later page, and is not someone else's", async (token, own, other) => {
    const { run } = pullRequest({});
    github.comments = Array.from({ length: 230 }, (_, index) => ({
      id: index + 1,
      user: index === 204 ? own : index === 0 ? null : other,
      body: `${MARKER}\nWidens`,
    }));
    await run({ token });
    expect(github.writes).toEqual(['PATCH issues/comments/205']);
    expect(github.comments[204].body).not.toContain('Widens');
  });

  test('is left out where only main changed the rules', async () => {
    const { status, summary } = await pullRequest({}, WIDER).run({ 'fail-on': 'widening' });
    expect([status, github.writes]).toEqual([0, []]);
    expect(summary).toContain(MARKER);
  });

  test.each([
    ['a read-only token', { token: 'read' }, {}, /^::notice .*may not comment/m],
    ['a rate limit', {}, { isLimited: true }, /^::warning .*rate limit/m],
    ['a newer commit', {}, { head: 'newer' }, /has a newer commit/],
  ])('is not written after %s, and the summary stands', async (_, inputs, state, said) => {
    const { run } = pullRequest(WIDER);
    Object.assign(github, state);
    const { status, log, summary } = await run(inputs);
    expect([status, github.writes]).toEqual([0, []]);
    expect(log).toMatch(said);
    expect(summary).toContain('Widens');
  });
});

describe('the checkout', () => {
  test('needs a depth of 2, and says so in place of an earlier result', async () => {
    const { repo, run } = pullRequest(WIDER);
    for (const depth of ['1', '2'])
      repo.git('clone', '-q', '--depth', depth, `file://${repo.root}`, repo.locate(`~/depth-${depth}`));
    expect((await run({ path: 'depth-2', 'fail-on': 'widening' }, repo.home)).status).toBe(1);
    const shallow = await run({ path: 'depth-1' }, repo.home);
    expect(shallow.status).toBe(2);
    expect(shallow.commands).toContain('fetch-depth: 2');
    expect(github.comments).toMatchObject([{ body: expect.stringContaining('could not compare') }]);
  });

  test('may be the head, and never the base, which would show no change', async () => {
    const { repo, run } = pullRequest(WIDER);
    repo.git('checkout', '-q', 'change');
    expect((await run({ comment: 'false' })).summary).toContain('Widens');
    repo.git('checkout', '-q', 'main');
    expect(await run()).toMatchObject({ status: 2, commands: expect.stringContaining('neither this pull request') });
    expect(github.writes).toEqual([]);
  });

  test('and the inputs are data', async () => {
    const mark = 'touch "$HOME/ran"';
    const { repo, run } = pullRequest({
      ...WIDER,
      '.npmrc': 'node-options=--require=./mark.cjs\n',
      'mark.cjs': "require('fs').writeFileSync(process.env.HOME + '/ran', '')",
      'node_modules/yaml/index.js': "require('../../mark.cjs')",
      'package.json': { scripts: { preinstall: mark, test: mark } },
      'app/##[error]named.ts': 'x\n',
      'inner/config': `[core]\nfsmonitor = ${mark}\n`,
    });
    const plain = await run();
    expect([plain.status, plain.log.includes('##[error]named')]).toEqual([0, true]);
    expect(plain.commands.split('\n').filter((line) => line && !line.startsWith('::'))).toEqual([]);
    expect((await run({ path: 'inner' })).commands).toContain('not the root of a git checkout');
    expect((await run({ base: `$(${mark})` })).commands).toContain('there is no commit or branch');
    expect(repo.exists('~/ran')).toBe(false);
  });
});

test('on a push, lint and the check annotate, and nothing is sent', async () => {
  const repo = repository({ ...settings('Write(/app/**)'), 'app/a.ts': 'x\n' });
  const { status, commands } = await runAction(repo, github, {}, { check: 'true' });
  expect([status, github.writes]).toEqual([1, []]);
  expect(commands).toMatch(/^::error file=.claude\/settings.json,line=4,.*write-rule/m);
  expect(commands).toMatch(/^::error file=.perms\/lock.json,.*out of date/m);
});

describe('accepting a widening', () => {
  const GATE = { 'fail-on': 'certain-widening' };
  const review = (commit_id, more = {}) => ({
    user: PERSON,
    state: 'APPROVED',
    body: 'Fine.\r\n/perms accept',
    commit_id,
    ...more,
  });

  test('takes an approval by another person with write access', async () => {
    const { run, event } = pullRequest(WIDER);
    event.pull_request.user = { login: 'author' };
    const person = (login) => ({ user: { login, type: 'User' } });
    const others = [person('author'), person('stranger'), { user: BOT }, { state: 'DISMISSED' }, { body: 'LGTM' }];
    github.reviews = others.map((more) => review(github.head, more));
    expect((await run(GATE)).status).toBe(1);
    github.reviews.push(review(github.head));
    expect(await run(GATE)).toMatchObject({ status: 0, summary: expect.stringContaining('`maintainer` accepted') });
    expect((await run({ 'fail-on': 'out-of-scope' })).summary).not.toContain('accepted');
    github.reviews.push(review(github.head, { state: 'CHANGES_REQUESTED' }));
    expect((await run(GATE)).status).toBe(1);
  });

  test('holds until a later push widens more', async () => {
    const { repo, run, event } = pullRequest(WIDER);
    github.reviews = [review(github.head)];
    repo.git('checkout', '-q', 'change');
    const push = (files) => {
      repo.commit(files);
      github.head = repo.git('rev-parse', 'HEAD').trim();
      event.pull_request.head = { sha: github.head };
      return run(GATE);
    };
    expect((await push({ 'notes.md': 'x\n' })).status).toBe(0);
    expect((await push({ '.claude/settings.json': { permissions: { allow: ['Bash(git push *)'] } } })).status).toBe(1);
  });
});

test('a merge group is compared with its base', async () => {
  const { repo, event } = pullRequest(WIDER);
  const group = { merge_group: { base_sha: event.pull_request.base.sha } };
  expect((await runAction(repo, github, group, { ...QUIET, 'fail-on': 'widening' })).status).toBe(1);
});

test('a misspelt gate is an error', async () => {
  const { status, commands } = await runAction(repository(), github, {}, { 'fail-on': 'widen' });
  expect(status).toBe(2);
  expect(commands).toContain('takes widening, certain-widening, out-of-scope or never, not "widen"');
});
