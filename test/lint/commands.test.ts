import { describe, expect, test } from 'vitest';
import { linted } from '../support/lint.ts';

const found = async (check, permissions, files) => (await linted(permissions, files)).of(check);
const scripts = (...names) => ({
  'package.json': { scripts: Object.fromEntries(names.map((name) => [name, 'true'])) },
});

describe('dead-command', () => {
  test.each([
    ['Bash(git:* push)', 'Bash(git * push)'],
    ['Bash(git -C * push:*)', 'Bash(git -C * push *)'],
    ['Bash(npm run db:*)', 'Bash(npm run db*)'],
    ['Bash(less:**/.env)', '"Bash(less .env)" and "Bash(less */.env)"'],
    ['Bash(dd if=:*)', 'Bash(dd if=*)'],
    ['Bash(git add:*, git push:*)', 'Bash(git push:*)'],
    ['Bash(git {push,pull} *)', 'Bash(git pull *)'],
    ['Bash(wget *|bash*)', 'Bash(wget * | bash*)'],
    ['Bash(git checkout -- :*)', 'Bash(git checkout -- *)'],
    ['Bash(cd infra && make:*)', 'one rule for each command'],
    ['Bash(cd infra && make *)', 'one rule for each command'],
  ])('a deny of %s is an error', async (rule, help) => {
    const findings = await found('dead-command', { deny: [rule] }, scripts('db:reset'));
    expect(findings).toMatchObject([{ severity: 'error', help: expect.stringContaining(help) }]);
  });

  test('leaves patterns that work alone', async () => {
    const allow = ['npm run test:*', 'cd src && make', 'curl localhost:*/x', 'ls src/*.ts:*', 'grep "a|b" *'];
    const permissions = { allow: allow.map((each) => `Bash(${each})`), deny: ['Bash(curl * | sh)'] };
    expect(await found('dead-command', permissions, scripts('test', 'test:unit'))).toEqual([]);
  });
});

describe('broad-allow', () => {
  test.each(['Bash', 'Bash(python3.12 *)', 'Bash(/usr/bin/node:*)', 'Bash(uv run *)', 'Bash(* --version)'])(
    '%s undoes a deny',
    async (rule) => {
      const findings = await found('broad-allow', { allow: [rule], deny: ['Bash(git push *)'] });
      expect(findings).toMatchObject([{ severity: 'error', label: expect.stringContaining('git push') }]);
    },
  );

  test('leaves narrow rules alone, and those that an ask beats', async () => {
    const allow = ['Bash(python -m pytest *)', 'Bash(npx tsc *)', 'Bash(find *)', 'Bash(node *)'];
    expect(await found('broad-allow', { allow, ask: ['Bash(node *)'] })).toEqual([]);
  });

  test('an allow for every command is one finding', async () => {
    const { of } = await linted({ allow: ['Bash(*)', 'Bash(node *)'], deny: ['Bash(git push *)', 'Bash(rm -rf *)'] });
    expect([of('broad-allow').length, of('leaky-deny').length]).toEqual([1, 0]);
  });
});

describe('leaky-deny', () => {
  test.each([
    ['git *', 'git commit *', 'git -C . commit --message=wip'],
    ['rm *', 'rm -rf *', 'rm -fr build'],
    ['git push *', 'git push --force *', 'git push -f origin main'],
    ['git push *', 'git push', 'git push origin main'],
    ['pnpm release *', 'pnpm run release *', 'pnpm release'],
    ['npx wrangler *', 'wrangler deploy *', 'npx wrangler deploy'],
  ])('allow %s, deny %s', async (allow, deny, command) => {
    const findings = await found('leaky-deny', { allow: [`Bash(${allow})`], deny: [`Bash(${deny})`] });
    expect(findings).toMatchObject([{ severity: 'error', message: expect.stringContaining(`\`${command}\``) }]);
  });

  test('needs something that lets the spelling run', async () => {
    const deny = ['Bash(rm -rf *)'];
    expect(await found('leaky-deny', { deny })).toEqual([]);
    expect(await found('leaky-deny', { deny, defaultMode: 'acceptEdits' })).toHaveLength(1);
  });

  test('ask rules that one allow opens are one warning', async () => {
    const permissions = { allow: ['Bash(git *)'], ask: ['Bash(git push *)', 'Bash(git commit *)'] };
    expect(await found('leaky-deny', permissions)).toMatchObject([{ severity: 'warning' }]);
  });

  test('a bare Edit needs Write beside it', async () => {
    expect(await found('leaky-deny', { deny: ['Edit'] })).toHaveLength(1);
    expect(await found('leaky-deny', { deny: ['Edit', 'Write'] })).toEqual([]);
  });
});

test('reports an allow that runs anything once, and not again at each deny that it opens', async () => {
  const { of } = await linted({ allow: ['Bash(pnpm:*)'], deny: ['Bash(pnpm publish:*)'] });
  expect(of('broad-allow')).toMatchObject([{ severity: 'error', message: expect.stringContaining('pnpm publish') }]);
  expect(of('leaky-deny')).toEqual([]);
});
