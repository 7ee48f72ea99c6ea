import { rmSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { checkInit } from '../../src/commands/init/check.ts';
import { init } from '../../src/commands/init/index.ts';
import { byCoverage, lcov, measured, REPORT } from '../policy/support.ts';
import { repository } from '../support/repository.ts';
import { schemaErrors } from '../support/schemas.ts';

const SETTINGS = '.claude/settings.json';
const CONFIG = '.perms/config.jsonc';
const check = (repo, options = {}) => checkInit({ cwd: repo.root, ...options });
const messages = async (repo, options = {}) =>
  (await check(repo, options)).drift.map(({ file, message }) => `${file}: ${message}`).join('\n');

async function ruled(options = {}) {
  const repo = repository({ 'deploy/prod.sh': 'x\n', 'src/a.ts': 'x\n' });
  await init({ cwd: repo.root, ...options });
  return repo;
}

function edit(repo, change) {
  const settings = repo.readJson(SETTINGS);
  change(settings);
  repo.write({ [SETTINGS]: settings });
}

describe('drift', () => {
  test("formatting and a person's own rules are none", async () => {
    const repo = await ruled({ agent: 'all' });
    edit(repo, ({ permissions }) => {
      permissions.deny.unshift('Bash(shutdown *)');
      permissions.ask.reverse().push('Edit(/src/a.ts)');
    });
    repo.write({ [SETTINGS]: JSON.stringify(repo.readJson(SETTINGS), null, '\t') });
    for (const path of [SETTINGS, CONFIG, '.perms/lock.json', '.codex/config.toml', 'AGENTS.md'])
      repo.write({ [path]: repo.read(path).replaceAll('\n', '\r\n') });
    expect(await messages(repo)).toBe('');
  });

  test('a deleted rule exits 1 by name, writes nothing, and init mends it', async () => {
    const repo = await ruled();
    edit(repo, ({ permissions }) => permissions.deny.splice(permissions.deny.indexOf('Edit(/deploy/**)'), 1));
    repo.commit();
    const { status, stdout } = repo.perms(['init', '--check'], { cwd: 'src' });
    expect([status, repo.git('status', '--porcelain')]).toEqual([1, '']);
    expect(stdout).toContain('deny Edit(/deploy/**) was deleted or edited');
    await init({ cwd: repo.root });
    expect(repo.perms(['init', '--check'])).toMatchObject({ status: 0, stdout: 'The settings are up to date.\n' });
  });

  test.each([
    [
      'a new deploy file',
      {},
      (repo) => repo.write({ 'fly.toml': 'app = "a"\n' }),
      /deny Edit\(.*fly\.toml\) is missing/,
    ],
    [
      'a changed config',
      { sandbox: true },
      (repo) => repo.write({ [CONFIG]: { version: 1, pins: { 'src/**': 'deny' } } }),
      /deny Edit\(\/src\/\*\*\) is missing[\s\S]*"sandbox.enabled" is no longer called for/,
    ],
    [
      'a sandbox that was switched off',
      { sandbox: true },
      (repo) => edit(repo, ({ sandbox }) => Object.assign(sandbox, { enabled: false })),
      /"sandbox.enabled" is false, and should be true/,
    ],
    [
      'an order that changes a verdict',
      {},
      (repo) => edit(repo, ({ permissions }) => permissions.deny.unshift('Read(.env.example)')),
      /order of the rules/,
    ],
    [
      'one comma too many',
      {},
      (repo) => repo.write({ [SETTINGS]: repo.read(SETTINGS).replace('[', '[,') }),
      /settings.json: line \d+: /,
    ],
    [
      "a line in Codex's generated text",
      { agent: 'codex' },
      (repo) => repo.write({ '.codex/config.toml': repo.read('.codex/config.toml').replace('= "read"', '= "write"') }),
      /config.toml: line \d+: this line stands in generated text/,
    ],
    ['deleted settings', {}, (repo) => rmSync(repo.locate(SETTINGS)), /^\S+settings.json: the file is missing$/],
    ['a deleted lock', {}, (repo) => rmSync(repo.locate('.perms/lock.json')), /lock.json: the file is missing/],
    ['a deleted config', {}, (repo) => rmSync(repo.locate(CONFIG)), /config.jsonc: the file is missing/],
  ])('%s is named', async (_, options, change, said) => {
    const repo = await ruled(options);
    change(repo);
    expect(await messages(repo)).toMatch(said);
  });

  test("does not depend on a machine's ignored files, reports or personal scope", async () => {
    const repo = measured({ 'src/a.ts': 95, 'old/b.ts': 5 }, ['deploy/prod.sh']);
    repo.write({ '.gitignore': 'coverage/\ndist/\nout/\n*.tfstate\n', 'dist/a.js': '', 'a.tfstate': '' });
    await byCoverage(repo, { agent: 'all', sandbox: true, unattended: true });
    repo.commit();
    const clone = { root: repo.locate('~/clone') };
    repo.git('clone', '-q', '.', clone.root);
    await init({ cwd: repo.root, local: true, byFeature: ['src'] });
    expect(await messages(repo, { local: true })).toBe('');
    repo.write({ 'out/lcov.info': lcov({ 'src/a.ts': 0 }), [REPORT]: 'damaged', 'b.tfstate': '' });
    expect([await messages(repo), await messages(clone)]).toEqual(['', '']);
  });

  test('a sandbox that was switched off stays drift after init, until the config drops it', async () => {
    const repo = await ruled({ sandbox: true });
    edit(repo, ({ sandbox }) => Object.assign(sandbox, { enabled: false }));
    expect(repo.perms(['init']).stdout.replace(/\s+/g, ' ')).toContain('your own settings turn it off');
    expect(await messages(repo)).toMatch(/"sandbox.enabled" is false, and should be true/);
    await init({ cwd: repo.root, sandbox: false });
    expect([await messages(repo), repo.readJson(SETTINGS).sandbox]).toEqual(['', { enabled: false }]);
  });

  test('what people wrote, and init leaves, is no drift but is warned of each time', async () => {
    const repo = await ruled({ sandbox: true, agent: 'all' });
    expect((await check(repo)).warnings).toEqual([]);
    edit(repo, ({ sandbox, permissions }) => {
      sandbox.allowUnsandboxedCommands = true;
      permissions.defaultMode = 'acceptEdits';
    });
    repo.write({ '.codex/config.toml': 'sandbox_mode = "danger-full-access"\n' });
    const result = await init({ cwd: repo.root });
    expect([result.sandboxGaps.length, schemaErrors('init', result)]).toEqual([1, []]);
    const { drift, warnings } = await check(repo);
    expect(drift).toEqual([]);
    expect(warnings.join('\n')).toMatch(/^"sandbox.allowUnsandboxedCommands" is true[\s\S]*your own sandbox_mode/);
  });

  test('flags that would change the config are refused', async () => {
    const repo = await ruled();
    expect(repo.perms(['init', '--check', '--sandbox']).status).toBe(2);
    await expect(check(repo, { byCoverage: [] })).rejects.toThrow('does not follow coverage');
  });
});

describe('against a fresh report', () => {
  test.each([
    [81, [78, 83, 99], 76, 'middling'],
    [79, [82, 77, 60], 84, 'tested'],
    [51, [48, 53], 46, 'weak'],
    [49, [52, 47, 0], 54, 'middling'],
    [95, [85], 10, 'weak'],
  ])('from %i%%, %j is no drift and %i is', async (start, swings, clear, grade) => {
    const repo = measured({ 'src/a.ts': start, 'lib/b.ts': 100 });
    await byCoverage(repo);
    for (const swing of swings) {
      repo.write({ [REPORT]: lcov({ 'src/a.ts': swing, 'lib/b.ts': 100 }) });
      expect(await messages(repo, { byCoverage: [] })).toBe('');
    }
    repo.write({ [REPORT]: lcov({ 'src/a.ts': clear, 'lib/b.ts': 100 }) });
    const result = await check(repo, { byCoverage: [] });
    expect(result.drift).not.toEqual([]);
    expect(result.regraded).toMatchObject([{ path: 'src/a.ts', was: { percent: start }, now: { grade } }]);
    expect(schemaErrors('init-check', result)).toEqual([]);
  });

  test('the place of the report is no drift', async () => {
    const repo = measured({ 'src/a.ts': 95 });
    await byCoverage(repo);
    repo.write({ 'artifacts/lcov.info': lcov({ 'src/a.ts': 94 }) });
    expect(await messages(repo, { byCoverage: ['artifacts/lcov.info'] })).toBe('');
  });
});
