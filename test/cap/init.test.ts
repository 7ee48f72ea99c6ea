import { expect, test } from 'vitest';
import { explain } from '../../src/app/explain.ts';
import { init } from '../../src/app/init/index.ts';
import { mailer } from '../support/cap.ts';

test("init denies a person's steps, frees the capped run, and tells the agent", async () => {
  const job = mailer({ 'list.txt': 'a\n' });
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
