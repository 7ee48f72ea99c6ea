import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { linted } from '../support/lint.ts';

test.each([
  ['malformed-rule', 'Bash(git push *', 'Bash(git push *)', true],
  ['malformed-rule', 'Bash (git push *)', 'Bash(git push *)', true],
  ['malformed-rule', 'Bash(git push *) ', 'Bash(git push *)', true],
  ['malformed-rule', 'Bash(git push):*', 'Bash(git push:*)', false],
  ['malformed-rule', 'Bash: git push *', 'Bash(git push *)', false],
  ['malformed-rule', 'Bash()', 'Bash', false],
  ['malformed-rule', 'Write(/db/**', 'Edit(/db/**)', true],
  ['malformed-rule', 'mcp__db__drop(*)', 'mcp__db__drop', true],
  ['malformed-rule', 'WebFetch(https://example.com/*)', 'WebFetch(domain:example.com)', true],
  ['malformed-rule', 'WebFetch(domain:example.com/admin)', 'WebFetch(domain:example.com)', false],
  ['unknown-tool', 'bash(git push *)', 'Bash(git push *)', true],
  ['unknown-tool', 'Shell(git push *)', 'Bash(git push *)', false],
  ['unknown-tool', 'Raed(.env)', 'Read(.env)', false],
  ['unknown-tool', 'mcp_db_drop', 'mcp__db__drop', false],
  ['unknown-tool', 'SlashCommand(/deploy)', 'Skill(deploy)', false],
])('%s: a deny of %j was meant as %s', async (check, rule, meant, safe) => {
  const { findings } = await linted({ deny: [rule] });
  expect(findings).toMatchObject([
    {
      check,
      severity: 'error',
      help: expect.stringContaining(`"${meant}"`),
      witness: expect.any(Object),
      fix: { safe },
    },
  ]);
});

test.each(['mcp__*', 'Bash()', 'mcp__git(status)', 'git status', 'Teleport', 7])(
  'an allow of %j is a warning with no wider rule on offer',
  async (rule) => {
    expect((await linted({ allow: [rule] })).findings).toMatchObject([{ severity: 'warning', fix: null }]);
  },
);

test('what loses nothing is only untidy', async () => {
  const { findings } = await linted({
    allow: ['LS', '', '// git'],
    deny: ['bash(make x)', 'Bash(make *)', 'TodoRead'],
  });
  expect(findings.map(({ severity }) => severity)).toEqual(Array(5).fill('info'));
});

test('sound rules are left alone', async () => {
  const { of } = await linted({
    allow: ['mcp__db__*', 'mcp__claude.ai', 'WebFetch(domain:*.example.com)', 'Bash(echo (a))', 'Task(Explore)'],
    deny: ['mcp__*', '*__drop', 'Web*', 'MultiEdit(/db/**)'],
  });
  expect([...of('malformed-rule'), ...of('unknown-tool')]).toEqual([]);
});

test('a saved credential is reported, never shown, and not removed by --fix', async () => {
  const allow = ['Bash(PGPASSWORD=correct-horse-42 psql -l)', 'Bash(PGPASSWORD=$PASSWORD psql -l)'];
  const { of, findings, repo } = await linted({ allow }, {}, { fix: true });
  expect(of('secret-in-rule')).toMatchObject([{ severity: 'warning', fix: { safe: false } }]);
  expect(JSON.stringify(findings)).not.toContain('correct-horse');
  expect(readFileSync(join(repo.root, '.claude/settings.json'), 'utf8')).toContain('correct-horse');
});
