import { describe, expect, test } from 'vitest';
import { runtimeOf } from '../../../src/agents/claude/decide/runtime.ts';
import { decideScript, sandboxEnforces, sandboxedPaths } from '../../../src/agents/claude/decide/sandbox.ts';
import { readSettings } from '../../../src/agents/claude/settings/index.ts';
import { parseRule } from '../../../src/agents/claude/settings/rule.ts';
import { workingTree } from '../../../src/repo/working-tree.ts';
import { repository } from '../../support/repository.ts';

async function start(permissions, sandbox = { enabled: true }, files = {}) {
  const repo = repository({ '.claude/settings.json': { permissions, sandbox }, ...files }, { commit: false });
  const disk = await workingTree(repo.root);
  const context = { root: repo.root, cwd: repo.root, home: repo.home, disk };
  const runtime = runtimeOf(await readSettings(disk, context, ['user', 'project', 'local']), context);
  return { repo, runtime, script: (path) => decideScript(runtime, repo.locate(path)) };
}

test.each([
  ['Edit(/deploy/**)', 'deny', true],
  ['Edit(~/.ssh)', 'deny', true],
  ['Edit(./**)', 'deny', true],
  ['Edit(/(shop)/**)', 'deny', true],
  ['Read(**/.env)', 'deny', true],
  ['Edit(/deploy/*)', 'deny', false],
  ['Edit(/**/*.tf)', 'deny', false],
  ['Edit(/app/\\[id\\]/**)', 'deny', false],
  ['Read(/app/\\[id\\]/key)', 'deny', false],
  ['Read(!.env.example)', 'deny', false],
  ['Write(/deploy/**)', 'deny', false],
  ['Edit', 'deny', false],
  ['Edit(/deploy/**)', 'ask', false],
])('sandboxEnforces for %s in %s is %s', (text, verdict, expected) => {
  expect(sandboxEnforces({ ...parseRule(text, verdict), text, verdict })).toBe(expected);
});

describe('decideScript', () => {
  test('names the rule that stops a script', async () => {
    const { script } = await start({ deny: ['Edit(/**/*.sh)', 'Edit(/deploy/**)'] });
    expect(script('deploy/a.sh')).toMatchObject({ verdict: 'deny', certain: true, rule: { text: 'Edit(/deploy/**)' } });
  });

  test('says that an excluded command is not held', async () => {
    const { script } = await start({ deny: ['Edit(/a)'] }, { enabled: true, excludedCommands: ['docker *'] });
    expect(script('a').reason).toContain('excludedCommands');
  });

  test('is unsure of a write that succeeds in a folder that the sandbox has emptied', async () => {
    const { script } = await start({ deny: ['Read(/keys/**)'] }, undefined, { 'keys/a': '' });
    expect(script('keys/a')).toMatchObject({ verdict: 'allow', certain: false });
  });

  test('promises nothing where a program may make its own namespaces', async () => {
    const user = { '~/.claude/settings.json': { sandbox: { allowNestedUserNamespaces: true } } };
    const { script } = await start({ deny: ['Edit(/a)'] }, undefined, user);
    expect(script('a')).toMatchObject({ verdict: 'allow', certain: false });
  });
});

describe('sandboxedPaths', () => {
  test('lists each literal boundary and no pattern', async () => {
    const permissions = { deny: ['Edit(/a/**)', 'Edit(/*.tf)', 'Read(b)'], allow: ['Edit(~/c/**)'] };
    const { repo, runtime } = await start(permissions, { enabled: true, filesystem: { denyWrite: ['d'] } });
    const paths = sandboxedPaths(runtime);
    expect(paths).toEqual(expect.arrayContaining(['.', 'a', 'b', '~/c', 'd', '.git/hooks'].map(repo.locate)));
    expect(paths.filter((path) => path.includes('*'))).toEqual([]);
  });

  test('is empty without the sandbox', async () => {
    expect(sandboxedPaths((await start({ deny: ['Edit(/a)'] }, {})).runtime)).toEqual([]);
  });
});
