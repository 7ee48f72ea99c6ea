import { describe, expect, it } from 'vitest';
import { repository } from '../support/repository.ts';

const PACKAGE = 'node_modules/@acme/policy/perms.jsonc';
const json = (config) => JSON.stringify({ version: 1, ...config });

function extending(shared, own = {}, files = {}) {
  const repo = repository({
    '.gitignore': 'node_modules\n',
    [PACKAGE]: json(shared),
    '.perms/config.jsonc': json({ extends: ['@acme/policy'], ...own }),
    'main.tf': '',
    'billing/charge.js': '',
    ...files,
  });
  repo.commit();
  return repo;
}

describe('extends', () => {
  it('carries gates, pins, commands and tests, and says where each came from', () => {
    const repo = extending({
      gates: { deploy: 'deny' },
      pins: { 'billing/**': 'deny' },
      commands: { ask: ['acme prod *'] },
      tests: [{ bash: 'acme prod up', expect: 'ask' }],
    });
    expect(repo.perms(['init']).stderr).toBe('');
    const args = ['billing/charge.js', '--bash', 'terraform apply', '--bash', 'acme prod up', '--format', 'json'];
    const { results } = JSON.parse(repo.perms(['explain', ...args]).stdout);
    expect(results.map(({ verdict, rule }) => [verdict, rule.source])).toEqual([
      ['deny', PACKAGE],
      ['deny', PACKAGE],
      ['ask', PACKAGE],
    ]);
    repo.commit();
    repo.git('clean', '-fdxq');
    expect(repo.perms(['lint']).status).toBe(0);
    expect(repo.perms(['test']).stdout).toMatch(/ok .*acme prod up/);
  });

  it('names both files where a repository loosens, in init and in diff', () => {
    const repo = extending(
      { gates: { deploy: 'deny' }, pins: { 'billing/**': 'deny' } },
      { gates: { publish: 'deny' } },
    );
    expect(repo.perms(['init']).stderr).toBe('');
    repo.commit();
    const loosened = { gates: { deploy: 'off' }, pins: { 'billing/charge.js': 'allow' } };
    repo.write({ '.perms/config.jsonc': json({ extends: ['@acme/policy'], ...loosened }) });
    const sentence = `\`.perms/config.jsonc\` loosens \`${PACKAGE}\`: \`gates.deploy\` is off instead of deny`;
    expect(repo.perms(['init']).stderr).toContain(sentence);
    const { changes } = JSON.parse(repo.perms(['diff', '--base', 'HEAD', '--format', 'json']).stdout);
    const summaries = changes.map(({ summary }) => summary).join('\n');
    expect(summaries).toContain(sentence);
    expect(summaries).toContain('against the deny on `billing/**`');
  });

  it('shows a new version of the package in --check, and in diff through the lock', () => {
    const repo = extending({ lint: { severity: { 'broad-allow': 'error' } } });
    repo.perms(['init']);
    repo.commit();
    repo.write({ [PACKAGE]: json({ lint: { severity: { 'broad-allow': 'off' } } }) });
    const check = repo.perms(['init', '--check']);
    expect([check.status, check.stdout]).toEqual([1, expect.stringContaining(PACKAGE)]);
    repo.perms(['init']);
    expect(repo.perms(['diff', '--base', 'HEAD']).stdout).toContain('broad-allow');
  });

  it.each([
    ['a missing file', '../none.jsonc', /config\.jsonc:1:\d+: cannot extend "\.\.\/none\.jsonc"/],
    ['a cycle', '../a.jsonc', /extend each other: \.perms\/config\.jsonc > a\.jsonc > b\.jsonc > a\.jsonc/],
    ['an address', 'https://example.com/perms.jsonc', /not the same file for everyone/],
  ])('refuses %s, and writes nothing', (_, name, message) => {
    const files = { 'a.jsonc': json({ extends: ['./b.jsonc'] }), 'b.jsonc': json({ extends: ['./a.jsonc'] }) };
    const repo = extending({}, { extends: [name] }, files);
    const { status, stderr } = repo.perms(['init']);
    expect([status, stderr, repo.exists('.claude')]).toEqual([2, expect.stringMatching(message), false]);
  });

  it('points a new config to the schema where perms is a package of the repository', () => {
    const schema = 'node_modules/agent-perms/schemas/config.schema.json';
    const repo = repository({ '.gitignore': 'node_modules\n', [schema]: '{}' });
    repo.perms(['init']);
    expect(repo.read('.perms/config.jsonc')).toContain(`"$schema": "../${schema}"`);
  });
});
