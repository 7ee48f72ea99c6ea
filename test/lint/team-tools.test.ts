import { expect, test } from 'vitest';
import { linted } from '../support/lint.ts';
import { repository } from '../support/repository.ts';

const FAULTY = { deny: ['Write(/a/**)', 'Write(/b/**)'] };
const config = (lint) => ({ '.perms/config.jsonc': { version: 1, lint } });

test('the config sets a severity, or turns a check off', async () => {
  expect((await linted(FAULTY, config({ severity: { 'write-rule': 'info' } }))).findings).toMatchObject([
    { severity: 'info' },
    { severity: 'info' },
  ]);
  expect((await linted(FAULTY, config({ severity: { 'write-rule': 'off' } }))).of('write-rule')).toEqual([]);
  await expect(linted(FAULTY, config({ severity: { 'write-rul': 'off' } }))).rejects.toMatchObject({
    help: 'did you mean "write-rule"?',
  });
});

test('an exception accepts one rule, is not fixed, and is reported once stale', async () => {
  const exceptions = ['Write(/a/**)', 'Write(/gone/**)'].map((rule) => ({
    check: 'write-rule',
    rule,
    reason: 'old release',
  }));
  const { findings, repo } = await linted(FAULTY, config({ exceptions }), { fix: true });
  expect(findings).toMatchObject([{ check: 'stale-exception', file: '.perms/config.jsonc', line: 10 }]);
  expect(repo.readJson('.claude/settings.json').permissions.deny).toEqual(['Write(/a/**)', 'Edit(/b/**)']);
});

test("nested settings are found, and a subfolder is told that the root's do not load", () => {
  const repo = repository({ '.claude/settings.json': {}, 'web/.claude/settings.json': { permissions: FAULTY } });
  const { stdout, stderr } = repo.perms(['lint'], { cwd: 'web' });
  expect(stdout).toContain('--> web/.claude/settings.json:4:7');
  expect(stderr).toContain("Claude Code would load none of the rules in the root's");
});

test('annotations and SARIF carry the place, and keep a hostile rule as text', () => {
  const repo = repository({
    'a,b/.claude/settings.json': { permissions: { deny: ['Write(/x%0A\n::error::[y](z){0})'] } },
  });
  const github = repo.perms(['lint', '--format', 'github']).stdout;
  expect(github).toMatch(
    /^::error file=a%2Cb\/\.claude\/settings\.json,line=4,endLine=4,col=7,endColumn=\d+,title=perms%3A [\w-]+::.*x%250A.*\n$/,
  );
  const { tool, results } = repo.perms(['lint', '--format', 'sarif']).json().runs[0];
  expect(tool.driver.rules[results[0].ruleIndex].id).toBe(results[0].ruleId);
  expect(results[0].message.text).toContain('\\[y\\](z){{0}}');
  expect(results[0].locations[0].physicalLocation).toMatchObject({
    artifactLocation: { uri: 'a%2Cb/.claude/settings.json' },
    region: { startLine: 4, startColumn: 7 },
  });
});

test('checks explains one check, and offers a near id', () => {
  const repo = repository();
  expect(repo.perms(['checks', 'write-rule']).stdout).toContain('"deny": ["Write(/billing/**)"]');
  expect(repo.perms(['checks', 'write-rules'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('did you mean "write-rule"'),
  });
});
