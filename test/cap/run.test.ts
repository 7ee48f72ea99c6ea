import { appendFileSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { lines, mailer, merchants } from '../support/cap.ts';
import { schemaErrors } from '../support/schemas.ts';

const LEDGER = '.perms/jobs/mail/ledger.jsonl';
const three = { 'list.txt': lines(merchants(3)) };

test('a rebuilt list sends nothing, and the approved one finishes the job', () => {
  const job = mailer({
    'all.txt': lines(merchants(340)),
    'first.txt': lines(merchants(200)),
    'rebuilt.txt': lines(merchants(48_212)),
  });
  expect(job.approve('all.txt').stdout).toContain('at most 340 actions');
  expect(job.run('first.txt')).toMatchObject({ status: 0, stdout: 'OK  200 done | job total 200/340\n' });
  const rebuilt = job.run('rebuilt.txt');
  expect([rebuilt.status, job.sent().length]).toEqual([1, 200]);
  expect(rebuilt.stdout).toMatch(/^LIMIT HIT \| [^|]+ \| [^|]+shop341@example.com \| [^|]+\n$/);
  expect(job.run('all.txt')).toMatchObject({ status: 0, stdout: 'OK  140 done, 200 skipped | job total 340/340\n' });
  expect(job.sent()).toEqual(merchants(340));
  expect(job.git('status', '--porcelain')).not.toContain('.perms');
  expect(schemaErrors('cap-status', job.status())).toEqual([]);
});

test('smaller batches get no further than the total, and approving again forgets nothing', () => {
  const [a, b, c] = merchants(3);
  const job = mailer({ ...three, 'a.txt': lines([a, b]), 'b.txt': lines([c]) });
  job.approve('list.txt', ['--max', '2']);
  expect(job.run('a.txt', '--dry-run').stdout).toBe('DRY RUN  2 to do | job total 2/2\n');
  expect(['list.txt', 'a.txt', 'b.txt'].map((list) => job.run(list).status)).toEqual([1, 0, 1]);
  expect(schemaErrors('cap-run', job.run('b.txt', '--format', 'json').json())).toEqual([]);
  job.approve('list.txt');
  job.run('list.txt');
  expect(job.sent()).toEqual([a, b, c]);
});

test.each([
  ['send', ['./send', '{}']],
  ['lib.js', ['node', 'mail.js', '{}']],
  ['package.json', ['npm', 'run', 'mail', '--', '{}']],
  ['mail.js', ['npm', 'run', 'mail', '--', '{}']],
  ['key.env', ['./send', '{}']],
  ['body.txt', ['./send', '{}']],
])('a change to %s is a breach of %j', (path, command) => {
  const job = mailer({
    ...three,
    'mail.js': "require('./lib');",
    'lib.js': '',
    'package.json': { scripts: { mail: 'node mail.js' } },
    'key.env': 'K=1',
    'body.txt': '',
  });
  expect(job.approve('list.txt', ['--env-file', 'key.env', '--freeze', 'body.txt'], command).status).toBe(0);
  appendFileSync(job.locate(path), '\n');
  expect(job.run('list.txt')).toMatchObject({ status: 1, stdout: expect.stringContaining(`after ${path} changed`) });
});

test('another command, an unapproved job, a lost ledger and a job from git all do nothing', () => {
  const job = mailer(three);
  expect(job.run('list.txt').stdout).toContain('LIMIT HIT');
  expect(job.perms(['cap', 'approve', 'mail', 'list.txt', '--', './send', '{}']).stderr).toContain('--yes');
  job.approve('list.txt');
  expect(job.run('list.txt', '--', './send', 'x').stdout).toContain('another command');
  rmSync(job.locate(LEDGER));
  expect([job.run('list.txt').status, job.approve('list.txt').status]).toEqual([2, 2]);
  job.write({ [LEDGER]: '' });
  job.git('add', '-f', '.perms');
  expect(job.run('list.txt').stderr).toContain('git tracks');
  expect(job.sent()).toEqual([]);
});

test('a failure stops the run, and only a person lets that target be tried again', () => {
  const [a, b, c] = merchants(3);
  const job = mailer({ ...three, down: '' }, `! test -e down -a "$1" = ${b}`);
  job.approve('list.txt');
  expect(job.run('list.txt').stdout).toContain('FAILED  1 done, 1 unknown | job total 2/3');
  rmSync(job.locate('down'));
  expect([job.run('list.txt').status, job.sent()]).toEqual([1, [a, b, c]]);
  expect(job.status().jobs[0].open).toEqual([{ target: b, state: 'failed' }]);
  expect(job.perms(['cap', 'settle', 'mail', a, '--retry']).status).toBe(2);
  job.perms(['cap', 'settle', 'mail', b, '--retry']);
  expect(job.run('list.txt').stdout).toBe('OK  1 done, 2 skipped | job total 3/3\n');
});

test('a line that a full disk cut short is passed over, and other damage stops the job', () => {
  const job = mailer(three);
  job.approve('list.txt');
  appendFileSync(job.locate(LEDGER), '\n{"event":"claim","targ');
  expect(job.run('list.txt').status).toBe(0);
  appendFileSync(job.locate(LEDGER), 'scribble\n');
  expect(job.run('list.txt').stderr).toContain('damaged');
});

test('the key reaches the command, and neither the output nor the job', () => {
  const job = mailer({ ...three, 'key.env': '\uFEFFMAIL_KEY="plum-tart-9"\r\n' }, 'echo "$MAIL_KEY" | tee got');
  expect(job.approve('list.txt', ['--env-file', 'key.env'])).toMatchObject({
    stdout: expect.stringContaining('Keys     from key.env'),
    stderr: expect.stringContaining('Git does not ignore key.env'),
  });
  const { stdout, stderr } = job.run('list.txt');
  expect(job.read('got')).toBe('plum-tart-9\n');
  expect(stdout + stderr + job.read(LEDGER) + job.read('.perms/jobs/mail/approval.json')).not.toContain('plum');
});

test('dashes and shell characters stay data, or the approval is refused', () => {
  const odd = ['-rf', '--help', '$(touch x)', 'a; b', '$& {}', '"é"'];
  const job = mailer({ 'odd.txt': lines(odd) });
  for (const command of [
    ['touch', '{}'],
    ['sh', '-c', 'echo {}'],
    ['sh', '-e', '-o', 'nounset', '-cx', 'echo {}'],
    ['env', 'make', 'send', 'TO={}'],
    ['{}'],
    ['./send'],
  ])
    expect(job.approve('odd.txt', [], command).status).toBe(2);
  job.approve('odd.txt');
  job.run('odd.txt');
  expect([job.sent(), job.exists('x')]).toEqual([odd, false]);
});

test('no line of a file that is hidden from the agent is shown', () => {
  const job = mailer({
    ...three,
    '.env.mail': 'a=plum\n',
    'vault/a.csv': 'plum,pie\n1,2\n',
    '.claude/settings.json': { permissions: { deny: ['Read(/vault/**)'] } },
  });
  job.link('innocent.txt', '.env.mail');
  job.approve('list.txt');
  for (const list of ['innocent.txt', 'vault/a.csv']) {
    const { status, stdout, stderr } = job.run(list);
    expect([status, /plum/.test(stdout + stderr)]).toEqual([2, false]);
  }
});

test('a repository that an agent could make inside its scope has no jobs', () => {
  const job = mailer({ '.perms/lock.json': { version: 1, entries: [], made: [] }, 'src/x/list.txt': 'a\n' });
  job.git('init', '-q', 'src/x');
  expect(job.perms(['cap', 'run', 'j', 'list.txt'], { cwd: 'src/x' }).stderr).toContain('lies inside');
});

test.each([
  ['a module that is imported by name', 'pkg/mailer.py'],
  ['a file that git ignores', 'node_modules/mail/index.js'],
  ['data that the command may read', 'cc.txt'],
  ['a new module that could take the place of another', 'smtplib.py'],
])('%s is frozen', (_, path) => {
  const files = { '.gitignore': 'node_modules\n', 'pkg/mailer.py': '', 'node_modules/mail/index.js': '', 'cc.txt': '' };
  const job = mailer({ ...three, ...files });
  job.approve('list.txt');
  job.write({ [path]: 'changed' });
  expect([job.run('list.txt').stdout, job.sent()]).toEqual([expect.stringContaining(`after ${path} changed`), []]);
  expect(job.status().jobs[0].changed).toBe(path);
});

test('the list, new data, logs, a touched file, unfrozen paths and `perms init` end no approval', () => {
  const job = mailer({ ...three, 'a.js': 'same', 'run.log': '', 'web/b.js': '' });
  job.approve('list.txt', ['--unfreeze', 'web']);
  job.write({ 'list.txt': lines(merchants(2)), 'notes.md': '', 'run.log': 'x', 'a.js': 'same', 'web/b.js': 'x' });
  job.perms(['init', '--agent', 'all']);
  expect(job.run('list.txt').stdout).toBe('OK  2 done | job total 2/3\n');
});

test('a command that changes code stops its own run', () => {
  const job = mailer({ ...three, 'lib.js': '' }, 'echo x >> lib.js');
  job.approve('list.txt');
  expect([job.run('list.txt').status, job.sent()]).toEqual([1, merchants(1)]);
});

test('an approval with no frozen tree, as format 1 began, still runs', () => {
  const job = mailer(three);
  job.approve('list.txt');
  const path = '.perms/jobs/mail/approval.json';
  job.write({ [path]: { ...job.readJson(path), tree: undefined } });
  rmSync(job.locate('.perms/jobs/mail/files.json'));
  expect(job.run('list.txt').status).toBe(0);
});
