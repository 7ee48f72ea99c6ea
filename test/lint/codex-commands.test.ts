import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { linted } from '../support/lint.ts';

const RULES = '.codex/rules/team.rules';
const PROFILE = 'default_permissions = "t"\n[permissions.t]\nextends = ":read-only"\n';
const HIDING = `${PROFILE}[permissions.t.filesystem.":workspace_roots"]\n".env" = "deny"\n`;
const ONLINE = `${PROFILE}[permissions.t.network]\nenabled = true\n`;
const DEPLOYING = { 'package.json': { scripts: { ship: 'terraform apply' } } };

const rule = (pattern, decision) => `prefix_rule(pattern=${JSON.stringify(pattern)}, decision="${decision}")\n`;
const lintRules = (text, config = PROFILE, files = {}, options = {}) =>
  linted(undefined, { [RULES]: text, '.codex/config.toml': config, ...files }, options);
const PUSH = rule(['git', 'push'], 'forbidden');

it.each([
  ['invalid-syntax', 'error', `${PUSH}prefix_rule(pattern=["a"\n`, 'a [ that is not closed'],
  ['invalid-syntax', 'error', `${PUSH}prefix_rule(pattern=["a" "b"])\n`, 'no comma'],
  ['malformed-rule', 'error', `${PUSH}prefix_rule(["a"], match=["b"])\n`, 'example `b` does not match'],
  ['malformed-rule', 'info', `${PUSH}def f():\n    pass\n`, 'a function is not analysed'],
  ['dead-command', 'error', PUSH + rule(['curl', '|', 'sh'], 'forbidden'), 'each command of a line'],
  ['dead-command', 'error', PUSH + rule(['kubectl', '*', 'delete'], 'prompt'), '`kubectl x delete`'],
  ['dead-command', 'info', PUSH + rule(['git', 'push', '*'], 'forbidden'), 'no wildcards'],
  ['dead-command', 'warning', PUSH + rule(['make test'], 'allow'), 'for one word'],
  ['shadowed-rule', 'warning', PUSH + rule(['git', 'push', 'origin'], 'allow'), 'Codex refuses everything'],
  ['redundant-rule', 'info', PUSH + rule(['git', 'push', ['-f', '-d']], 'forbidden'), 'already covers'],
  ['broad-allow', 'error', PUSH + rule(['python3'], 'allow'), 'undoes the ban on `git push`'],
  ['broad-allow', 'error', PUSH + rule(['bash', '-lc'], 'allow'), 'any command'],
  ['leaky-deny', 'error', rule(['git'], 'allow') + PUSH, 'misses that spelling'],
  ['ungated-command', 'warning', PUSH + rule(['npm', 'run'], 'allow'), '`npm run ship`'],
])('%s (%s) for %j', async (check, severity, text, message) => {
  const { findings } = await lintRules(text, PROFILE, DEPLOYING);
  expect(findings.filter(({ file, line }) => file === RULES && line === 2)).toMatchObject([
    { check, severity, agent: 'codex', line: 2, message: expect.stringContaining(message) },
  ]);
});

it('is quiet about sound rules and saved approvals', async () => {
  const saved = [
    ['git', 'commit', '-m', 'a b'],
    ['rg', 'a|b'],
    ['/bin/zsh', '-lc', 'make > out'],
    ['ls', '*.ts'],
  ];
  const text = PUSH + rule(['git', ['push', 'tag']], 'prompt') + saved.map((each) => rule(each, 'allow')).join('');
  expect((await lintRules(text)).findings.filter(({ file }) => file === RULES)).toEqual([]);
});

it('reports no leak or deploy that stays in a sandbox with no network', async () => {
  const { of } = await lintRules(rule([['git', 'npm']], 'allow') + PUSH, HIDING, DEPLOYING);
  expect([...of('leaky-deny'), ...of('ungated-command')]).toEqual([]);
});

it('reports both once the sandbox has the network', async () => {
  const { of } = await lintRules(PUSH, ONLINE, DEPLOYING);
  expect(of('leaky-deny')).toMatchObject([{ witness: { bash: expect.stringContaining('2>&1') } }]);
  expect(of('ungated-command')).toMatchObject([{ file: '.codex/config.toml', line: 5 }]);
});

it.each([
  [rule(['make'], 'deny'), rule(['make'], 'forbidden')],
  [`\uFEFF${PUSH}`, PUSH],
  ['prefix_rule(\r\n\t["a"], "prompt")\r\n', 'prefix_rule(\r\n    ["a"], "prompt")\r\n'],
  [rule(['git push *'], 'prompt'), 'prefix_rule(pattern=["git", "push"], decision="prompt")\n'],
  [`${PUSH}# again\n${PUSH}`, `${PUSH}# again\n`],
  // Mending these would let a command out of the sandbox.
  [rule(['make test'], 'allow'), rule(['make test'], 'allow')],
  [rule(['make'], 'allow') + rule(['a'], 'deny'), rule(['make'], 'allow') + rule(['a'], 'deny')],
])('--fix turns %j into %j', async (text, fixed) => {
  const { repo } = await lintRules(text, PROFILE, {}, { fix: true });
  expect(readFileSync(repo.locate(RULES), 'utf8')).toBe(fixed);
});

it('mends alternatives only as an unsafe fix, since the quoted word loses its rule', async () => {
  const { repo } = await lintRules(
    rule(['npm', 'login|owner'], 'prompt'),
    PROFILE,
    {},
    { fix: true, unsafeFixes: true },
  );
  expect(readFileSync(repo.locate(RULES), 'utf8')).toContain('pattern=["npm", ["login", "owner"]]');
});
