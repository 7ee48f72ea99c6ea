import { expect, test } from 'vitest';
import { explain } from '../../src/commands/explain/index.ts';
import { checkInit } from '../../src/commands/init/check.ts';
import { init } from '../../src/commands/init/index.ts';
import { mailer } from '../support/cap.ts';

test("init denies a person's steps, frees the capped run, and tells the agent", async () => {
  const job = mailer({ 'list.txt': 'a\n', '.perms/config.jsonc': { version: 1, cap: true } });
  await init({ cwd: job.root, agent: 'all', sandbox: true });
  const lines = ['perms cap approve a b', 'npx perms cap settle a b --retry', 'perms cap run a b'];
  const { results } = await explain({ cwd: job.root, agent: 'all', calls: lines.map((bash) => ({ bash })) });
  expect(results.map(({ verdict }) => verdict)).toEqual(['deny', 'deny', 'allow', 'deny', 'deny', 'allow']);
  expect(job.readJson('.claude/settings.json').sandbox.excludedCommands).toEqual(['perms cap run *']);
  for (const path of ['.claude/rules/perms.md', 'AGENTS.md'])
    expect(job.read(path)).toContain('perms cap run JOB FILE');
  // No rule's text would match this order of words.
  expect(job.perms(['cap', '--yes=true', 'approve', 'mail', 'list.txt', '--', './send', '{}']).status).toBe(2);
  expect(job.exists('.perms/jobs')).toBe(false);
});

test('only the denies are written until a job is approved, and then every clone agrees', async () => {
  const job = mailer({ 'list.txt': 'a\n' });
  const verdicts = async () => {
    const calls = ['perms cap approve a b', 'perms cap run a b', 'perms cap status'].map((bash) => ({ bash }));
    return (await explain({ cwd: job.root, calls })).results.map(({ verdict }) => verdict);
  };
  await init({ cwd: job.root });
  expect(await verdicts()).toEqual(['deny', 'ask', 'ask']);
  expect(job.read('.claude/rules/perms.md')).not.toContain('perms cap run');

  const { stdout, stderr } = job.perms(['cap', 'approve', 'mail', 'list.txt', '--yes', '--', './send', '{}']);
  expect(stdout + stderr).toContain('Run `perms init` again');
  expect((await checkInit({ cwd: job.root })).drift).toEqual([]);
  await init({ cwd: job.root });
  expect(await verdicts()).toEqual(['deny', 'allow', 'allow']);
  job.commit();
  job.git('clone', '-q', '.', job.locate('~/clone'));
  expect((await checkInit({ cwd: job.locate('~/clone') })).drift).toEqual([]);

  job.write({ '.perms/config.jsonc': { version: 1, cap: false } });
  await init({ cwd: job.root });
  expect(await verdicts()).toEqual(['deny', 'ask', 'ask']);
});
