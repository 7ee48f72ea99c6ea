import { describe, expect, it } from 'vitest';
import { linted } from '../support/lint.ts';

const local = (permissions) => ({ '.claude/settings.local.json': { permissions } });
const rulesOf = (findings) => findings.map(({ rule }) => rule);

describe('shadowed-rule', () => {
  it('finds paths, commands and tools that never decide', async () => {
    const allow = [
      'Edit(/db/seed.sql)',
      'Edit(/billing/a.ts)',
      'Edit(/keys/a)',
      'Bash(git push origin dev)',
      'Bash(docker ps *)',
      'mcp__db__query',
      'WebFetch(domain:a.example.com)',
    ];
    const ask = ['Bash(git push *)', 'Edit(/billing/**)', 'Bash(docker rm *)'];
    const deny = ['Edit(/db/**)', 'Read(/keys/**)', 'Bash(docker *)', 'mcp__db', 'WebFetch(domain:*.example.com)'];
    const found = (await linted({ allow, ask, deny })).of('shadowed-rule');
    expect(rulesOf(found)).toEqual([...allow, 'Bash(docker rm *)']);
    expect(found[0]).toMatchObject({ severity: 'warning', witness: { edit: 'db/seed.sql' }, fix: { safe: false } });
  });

  it('accepts a rule that is only partly beaten', async () => {
    const allow = ['Edit(/src/**)', 'Bash(git *)', 'Read(/**)', 'Bash(make *)'];
    const deny = ['Edit(/src/x/**)', 'Bash(git push *)', 'Read(x)', 'Bash(make)', 'Bash(make x)', 'Write(/src/**)'];
    expect((await linted({ allow, deny })).of('shadowed-rule')).toEqual([]);
  });

  it('warns across files, unless one person has tightened a shared rule', async () => {
    const shared = { allow: ['Bash(make test)'], deny: ['Bash(curl *)'] };
    const { of } = await linted(shared, local({ allow: ['Bash(curl -s *)'], deny: ['Bash(make *)'] }));
    expect(of('shadowed-rule').map(({ rule, severity }) => [rule, severity])).toEqual([
      ['Bash(make test)', 'info'],
      ['Bash(curl -s *)', 'warning'],
    ]);
  });
});

describe('redundant-rule', () => {
  it.each([
    ['allow', 'Bash(make test)', 'Bash(make test)'],
    ['allow', 'Bash(git log *)', 'Bash(git log --oneline)'],
    ['allow', 'Edit(/src/**)', 'Edit(/src/a/**)'],
    ['allow', 'mcp__db', 'mcp__db__query'],
    ['allow', 'WebFetch', 'WebFetch(domain:example.com)'],
    ['ask', 'Bash(git push *)', 'Bash(git push:*)'],
    ['deny', 'Edit(/db/**)', 'Edit(/db/a.sql)'],
  ])('in %s, %s covers %s', async (list, wide, narrow) => {
    const { of } = await linted({ [list]: [wide, narrow] });
    expect(of('redundant-rule')).toMatchObject([{ rule: narrow, severity: 'info', fix: { safe: true } }]);
  });

  it.each([
    [{ deny: ['Edit(/src/**)', 'Edit(/**/src/**)', 'Edit(/a.tf)', 'Edit(/**/*.tf)'] }],
    [{ deny: ['Read(/keys/**)', 'Edit(/keys/**)', 'Write(/db/**)', 'Edit(/db/a.sql)'] }],
    [{ defaultMode: 'acceptEdits', allow: ['Edit(/src/**)'], ask: ['Bash(make *)'] }],
    [{ deny: ['Read(*.pem)', 'Read(!a*.pem)', 'Read(ab.pem)'] }],
  ])('keeps all of %j', async (permissions) => {
    expect((await linted(permissions)).of('redundant-rule')).toEqual([]);
  });

  it("never blames a shared rule for one person's", async () => {
    const shared = { allow: ['Bash(make test)', 'Bash(cargo check *)'] };
    const { of } = await linted(shared, local({ allow: ['Bash(make test *)', 'Bash(cargo check -q)'] }));
    expect(rulesOf(of('redundant-rule'))).toEqual(['Bash(cargo check -q)']);
  });

  it('finds the one among 1,000', async () => {
    const allow = Array.from({ length: 1000 }, (_, n) => (n % 2 ? `Edit(/src/m${n}/**)` : `Bash(tool${n} run *)`));
    const { of } = await linted({ allow: [...allow, 'Edit(/src/m7/a.ts)'] });
    expect(rulesOf(of('redundant-rule'))).toEqual(['Edit(/src/m7/a.ts)']);
  });
});
