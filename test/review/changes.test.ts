import { expect, test } from 'vitest';
import { changeItems } from '../../src/commands/diff/change-items.ts';
import { EMPTY_LOCK } from '../../src/project/lock.ts';
import { verdictChanges } from '../../src/review/changes.ts';
import { profile } from '../support/codex.ts';
import { sideWith } from './sides.ts';

const SETTINGS = '.claude/settings.json';
const FILES = {
  'app/a.ts': '',
  'app/b.ts': '',
  'app/c.ts': '',
  '.env': '',
  'package.json': { scripts: { deploy: 'terraform apply', test: 'vitest' } },
};
const rules = (permissions, more = {}) => ({ [SETTINGS]: { permissions, ...more } });
const config = (text) => ({ '.codex/config.toml': text });
const hook = (command, more = {}) =>
  rules({}, { hooks: { PreToolUse: [{ hooks: [{ type: 'command', command, ...more }] }] } });
const GUARDED = { deny: ['Edit(/app/**)', 'Read(.env)'], ask: ['Bash(npm run deploy)'], allow: ['Bash(npm run *)'] };
const FORBID = { '.codex/rules/a.rules': 'prefix_rule(pattern=["git", "push"], decision="forbidden")' };

const changes = (before, after, lock) =>
  verdictChanges(sideWith({ ...FILES, ...before }), sideWith({ ...FILES, ...after }, lock));

test('files stand under their rule, with its evidence and how many are untested', async () => {
  const entry = { file: SETTINGS, at: 'permissions.allow', kind: 'rule', text: 'Edit(/app/**)', evidence: 'covered' };
  const coverage = new Map([
    ['app/a.ts', [9, 10]],
    ['app/b.ts', [1, 10]],
  ]);
  const lock = { ...EMPTY_LOCK, entries: [entry], coverage };
  expect(await changes(rules({ deny: ['Edit(/app/**)'] }), rules({ allow: ['Edit(/app/**)'] }), lock)).toMatchObject([
    {
      summary: '3 files under `app/` go from deny to allow; 2 are untested',
      files: ['app/a.ts', 'app/b.ts', 'app/c.ts'],
      cause: { text: 'Edit(/app/**)', line: 4, side: 'head', evidence: 'covered' },
    },
  ]);
});

test('the example for a star inside a word is a command that a person would type', async () => {
  const found = await changes(rules({}), rules({ deny: ['Bash(helm* uninstall*)'] }));
  expect(found).toMatchObject([{ example: { bash: 'helm uninstall' } }]);
});

test('a list of generated rules names the rule where its only example is made up', async () => {
  const ask = ['Bash(git reflog expire*)', ...['a', 'b', 'c', 'd', 'e'].map((name) => `Bash(${name} *)`)];
  const entries = ask.map((text) => ({ file: SETTINGS, at: 'permissions.ask', kind: 'rule', text, origin: 'gate' }));
  const before = rules({ allow: ask.slice(1) });
  const [{ details }] = changeItems(await changes(before, rules({ ask }), { ...EMPTY_LOCK, entries }));
  expect(details).toEqual([expect.stringContaining('`Bash(git reflog expire*)`, `a`, `b`')]);
});

test.each([
  ['a rewrite', rules({ deny: ['Edit(/app/**)', 'Bash(make:*)'] }), rules({ deny: ['Bash(make *)', 'Edit(/app)'] })],
  ['a new file', rules(GUARDED), { ...rules(GUARDED), 'app/d.ts': '' }],
  ['an unrelated key', rules(GUARDED), rules(GUARDED, { model: 'opus' })],
  ['a renamed profile', config(profile({ app: 'read' })), config(profile({ app: 'read' }).replaceAll('team', 'ours'))],
  ['a renamed rules file', FORBID, { '.codex/rules/b.rules': FORBID['.codex/rules/a.rules'] }],
])('%s is no change', async (_, before, after) => {
  expect(await changes(before, after)).toEqual([]);
});

test.each([
  ['widens', '`npm run deploy` (changes a live system) no longer asks', rules(GUARDED), rules({ ...GUARDED, ask: [] })],
  [
    'widens',
    'no longer loads',
    rules(GUARDED),
    { [SETTINGS]: JSON.stringify({ permissions: GUARDED }).replace(']}', '],}') },
  ],
  ['widens', 'is deleted', rules(GUARDED), {}],
  ['widens', 'no such file', rules({ deny: ['Edit(/infra/**)'] }), rules({})],
  ['widens', 'acceptEdits', rules({}), rules({ defaultMode: 'acceptEdits' })],
  ['widens', 'gains `/opt`', rules({}), rules({ additionalDirectories: ['/opt'] })],
  ['widens', 'sandbox.enabled', rules(GUARDED, { sandbox: { enabled: true } }), rules(GUARDED)],
  ['widens', 'mcp__pay__', rules({ deny: ['mcp__pay'] }), rules({})],
  ['widens', 'Started in `app/`', {}, { [`app/${SETTINGS}`]: { permissions: { allow: ['Bash(make *)'] } } }],
  ['may-widen', 'A new `PreToolUse` hook', {}, hook('./check.sh')],
  ['may-widen', 'no longer runs', hook('./check.sh'), rules({})],
  ['may-widen', 'other options', hook('./check.sh'), hook('./check.sh', { allowedEnvVars: ['TOKEN'] })],
  ['may-widen', 'other options', hook('./check.sh'), hook('./check.sh', { async: true })],
  [
    'may-widen',
    '`check.sh` changes',
    { ...hook('./check.sh'), 'check.sh': 'exit 2' },
    { ...hook('./check.sh'), 'check.sh': 'true' },
  ],
  ['may-widen', '`env.BASH_ENV` is set', {}, rules({}, { env: { BASH_ENV: 'x' } })],
  ['may-widen', 'server `db` is added', {}, { '.mcp.json': { mcpServers: { db: { command: 'db' } } } }],
  ['may-widen', 'server `db` is added', config(''), config('[mcp_servers.db]\ncommand = "db"')],
  ['widens', 'sandbox is turned off', config(profile({ app: 'read' })), config('sandbox_mode = "danger-full-access"')],
  ['widens', 'network_access', config(''), config('[sandbox_workspace_write]\nnetwork_access = true')],
  ['widens', 'drops every command rule', FORBID, { ...FORBID, '.codex/rules/b.rules': 'prefix_rule(' }],
  ['widens', 'from ask to allow', config(profile({ app: 'read' })), config(profile({}))],
  ['narrows', 'no longer starts', config(profile({})), config(profile({ '../x': 'write' }))],
])('one entry that %s: %s', { timeout: 60_000 }, async (effect, words, before, after) => {
  const found = await changes(before, after);
  expect(found).toMatchObject([{ effect, summary: expect.stringContaining(words), cause: expect.anything() }]);
});

test('an uncertain allow that now asks is told as the deny that it may have been', async () => {
  const [change] = await changes(
    config(profile({ absent: 'write' }, { base: ':read-only' })),
    config(profile({}, { base: ':read-only' })),
  );
  expect(change).toMatchObject({
    effect: 'may-widen',
    summary: expect.stringContaining('may go from deny to ask (before, '),
  });
});
