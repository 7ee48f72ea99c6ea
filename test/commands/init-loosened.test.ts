import { expect, test } from 'vitest';
import { init } from '../../src/commands/init/index.ts';
import { repository } from '../support/repository.ts';
import { schemaErrors } from '../support/schemas.ts';

const [SETTINGS, CONFIG, LOCK] = ['.claude/settings.json', '.perms/config.jsonc', '.perms/lock.json'];

/** A repository as another release left it: today's rules, and these besides. */
async function writtenEarlier(rules, { mode, files = {} } = {}) {
  const repo = repository({ 'a.js': '', ...files });
  await init({ cwd: repo.root });
  const [settings, lock] = [repo.readJson(SETTINGS), repo.readJson(LOCK)];
  const entry = { file: SETTINGS, origin: 'gate', evidence: 'restarts production' };
  for (const [verdict, text] of rules) {
    settings.permissions[verdict].push(text);
    lock.entries.push({ ...entry, kind: 'rule', at: `permissions.${verdict}`, text });
  }
  if (mode) {
    settings.permissions.defaultMode = mode;
    lock.entries.push({ ...entry, kind: 'key', at: 'permissions.defaultMode', value: 'default', origin: 'mode' });
  }
  repo.write({ [SETTINGS]: settings, [LOCK]: lock });
  return repo;
}

const changesOf = ({ loosened }) => loosened.map(({ change, calls }) => [change, ...calls]);

test('each kind of loosening is named, in a dry run too, and only once', async () => {
  const rules = [
    ['ask', 'Bash(*acme* restart*)'],
    ['deny', 'Bash(acme wipe *)'],
    ['deny', 'Read(/vault/**)'],
  ];
  const repo = await writtenEarlier(rules, { mode: 'default' });
  const dry = await init({ cwd: repo.root, dryRun: true });
  expect(schemaErrors('init', dry)).toEqual([]);
  expect(changesOf(dry)).toEqual([
    ['mode'],
    ['ungated', { bash: 'acme restart' }],
    ['undenied', { bash: 'acme wipe' }],
    ['unasked', { read: 'vault/new-file.txt' }],
  ]);
  expect(repo.perms(['init']).stdout).toMatch(/^Loosened .*own mode.*- restarts production: `acme restart`/ms);
  expect(repo.readJson(SETTINGS).permissions.defaultMode).toBeUndefined();
  expect((await init({ cwd: repo.root })).loosened).toEqual([]);
});

test('a respelt rule, and a mode that a person changed, are no loosening', async () => {
  const repo = await writtenEarlier([['deny', 'Bash(perms cap approve:*)']], { mode: 'plan' });
  const result = await init({ cwd: repo.root });
  expect([result.agents[0].removed, result.loosened]).toEqual([['Bash(perms cap approve:*)'], []]);
  expect(repo.readJson(SETTINGS).permissions.defaultMode).toBe('plan');
});

test('a new allow and a gate that is turned off are named for each agent that they change', async () => {
  const repo = repository({ 'main.tf': '' });
  expect((await init({ cwd: repo.root, agent: 'all' })).loosened).toEqual([]);
  repo.write({ [CONFIG]: { version: 1, agents: ['claude', 'codex'], cap: true, gates: { deploy: 'off' } } });
  const { loosened } = await init({ cwd: repo.root });
  const whose = (command) =>
    loosened
      .filter(({ calls }) => calls.some(({ bash }) => bash === command))
      .map(({ agent, change }) => [agent, change]);
  expect(whose('perms cap run')).toEqual([['claude', 'unasked']]);
  expect(whose('terraform apply')).toEqual([
    ['claude', 'ungated'],
    ['codex', 'unasked'],
  ]);
});

test('a scope that the person asks for is not reported back', async () => {
  const repo = repository({ 'billing/a.js': '', 'other/b.js': '' });
  await init({ cwd: repo.root, agent: 'all' });
  expect((await init({ cwd: repo.root, byFeature: ['billing'] })).loosened).toEqual([]);
});
