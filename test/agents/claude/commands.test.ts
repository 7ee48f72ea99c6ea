import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { commandPattern, matchesCommand } from '../../../src/agents/claude/settings/rule.ts';
import { exampleOf } from '../../../src/patterns/wildcard.ts';
import { predict } from '../../support/scenario.ts';

function decideAll(permissions, commands, mode = 'default') {
  return predict({
    mode,
    files: { '.claude/settings.json': { permissions } },
    probes: commands.map((bash) => ({ bash })),
  });
}

describe('commandPattern', () => {
  it.each([
    ['make test', ['make test']],
    ['make *', ['make', 'make x']],
    ['make:*', ['make', 'make x']],
    ['make*', ['makex']],
    ['git -* push *', ['git -x push x']],
    ['git * push:*', ['git * push', 'git * push x']],
  ])('reads %j', (content, examples) => {
    expect(commandPattern(content).forms.map((form) => exampleOf(form))).toEqual(examples);
  });

  it('stops a prefix at the end of a word', () => {
    expect(matchesCommand(commandPattern('npm run db:*'), 'npm run db:reset')).toBe(false);
    expect(matchesCommand(commandPattern('npm run db*'), 'npm run db:reset')).toBe(true);
  });
});

describe('a decision on a command', () => {
  it('names the deciding rule, the part that it binds and the rules that it beats', async () => {
    const rules = { allow: ['Bash(git *)'], ask: ['Bash(git push *)'], deny: ['Bash(git push --force *)'] };
    const [denied, asked] = await decideAll(rules, ['ls && git push --force', 'git push']);
    expect(denied).toMatchObject({ verdict: 'deny', rule: { text: 'Bash(git push --force *)' } });
    expect(denied.reason).toContain('`git push --force`');
    expect(denied.beaten.map(({ text }) => text)).toEqual(['Bash(git push *)', 'Bash(git *)']);
    expect(asked).toMatchObject({ verdict: 'ask', rule: { text: 'Bash(git push *)' } });
  });

  it('names the part that no rule allows, and no rule', async () => {
    const [decision] = await decideAll({ allow: ['Bash(make *)'] }, ['make a && other b']);
    expect(decision).toMatchObject({ verdict: 'ask', reason: 'no rule allows `other b`' });
    expect(decision.rule).toBeUndefined();
  });

  it('says when a path rule cannot bind a command', async () => {
    const [seen, unseen] = await decideAll({ allow: ['Bash'], deny: ['Read(.env)'] }, ['cat .env', 'cat .env $X']);
    expect(seen).toMatchObject({ verdict: 'deny', rule: { text: 'Read(.env)' } });
    expect(unseen.verdict).toBe('allow');
    expect(unseen.reason).toContain('path rules do not bind');
  });

  it('gives the looser verdict, as uncertain, for an unknown option of a read-only program', async () => {
    expect(await decideAll({}, ['git log --unheard-of'])).toMatchObject([{ verdict: 'allow', certain: false }]);
  });

  it('denies a denied command wherever a list, a pipeline or a substitution puts it', async () => {
    const shape = fc.constantFrom(
      'ls && %',
      '% || ls',
      'ls | %',
      '( % )',
      'echo $( % )',
      'if ls; then %; fi',
      '{ %; }',
    );
    const wrapper = fc.constantFrom('', 'sudo ', 'A=1 ', 'timeout 5 ', 'env A=1 nice ');
    const line = fc
      .tuple(wrapper, fc.array(shape, { maxLength: 4 }))
      .map(([prefix, shapes]) =>
        shapes.reduce((inner, outer) => outer.replace('%', () => inner), `${prefix}make deploy`),
      );
    const lines = fc.sample(line, { seed: 1, numRuns: 200 });
    const decisions = await decideAll({ allow: ['Bash'], deny: ['Bash(make deploy *)'] }, lines, 'bypassPermissions');
    expect(lines.filter((_, index) => decisions[index].verdict !== 'deny')).toEqual([]);
  });

  it('answers for any text', async () => {
    const unit = fc.constantFrom(...'\'"\\$`*~#{}[];&|<>()\n= ', 'cd ', 'rm ', 'sed ', 'cp ', 'git ', 'env ', '-', 'a');
    const lines = fc.sample(fc.string({ unit, maxLength: 20 }), { seed: 1, numRuns: 2000 });
    const decisions = await decideAll({ allow: ['Bash(a *)'], deny: ['Edit(/a)', 'Bash(git a)'] }, lines);
    expect(decisions.filter(({ reason }) => reason === '' || reason.includes('undefined'))).toEqual([]);
  });
});
