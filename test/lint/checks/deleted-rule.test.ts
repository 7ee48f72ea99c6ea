import { afterEach, describe, expect, test } from 'vitest';
import { lint } from '../../../src/index.ts';
import { enforced } from '../../enforce/support.ts';

const SETTINGS = '.claude/settings.json';

describe('deleted-rule', async () => {
  const { repo } = await enforced({ sandbox: true });
  afterEach(() => repo.git('reset', '-q', '--hard'));
  const messages = async (options = {}) =>
    (await lint({ cwd: repo.root, ...options })).findings
      .filter(({ check }) => check === 'deleted-rule')
      .map(({ message }) => message);

  test('is quiet on what init wrote', async () => {
    expect(await messages()).toEqual([]);
  });

  test.each([
    ['.codex/rules/perms.rules', /^\.codex\/rules\/perms\.rules is missing, and with it \d+ rules/],
    ['.codex/hooks.json', /^\.codex\/hooks\.json is missing, and with it the hook/],
  ])('notices that all of %s is deleted', async (path, message) => {
    repo.git('rm', '-q', path);
    expect(await messages()).toEqual([expect.stringMatching(message)]);
    expect(await messages({ staged: true })).toEqual([expect.stringMatching(message)]);
  });

  test("notices the rules, the hook and the sandbox of Claude Code's deleted settings", async () => {
    repo.git('rm', '-q', SETTINGS);
    expect(await messages()).toEqual(
      ['rules that', 'the hook', 'the sandbox'].map((part) => expect.stringContaining(part)),
    );
  });

  test('notices a deleted switch of the sandbox, and leaves one that a person has set', async () => {
    const settings = repo.readJson(SETTINGS);
    repo.write({
      [SETTINGS]: { ...settings, sandbox: { ...settings.sandbox, enabled: undefined, failIfUnavailable: false } },
    });
    expect(await messages()).toEqual([expect.stringMatching(/wrote: sandbox\.enabled$/)]);
  });

  test("notices one event's hook, even where another hook takes its place", async () => {
    const settings = repo.readJson(SETTINGS);
    settings.hooks.PreToolUse = [{ hooks: [{ type: 'command', command: 'true' }] }];
    repo.write({ [SETTINGS]: settings });
    expect(await messages()).toEqual([`${SETTINGS} lacks the hook that enforces the policy, at PreToolUse`]);
  });

  test.each([
    [SETTINGS, 'disableAllHooks', (text) => text.replace('{', '{"disableAllHooks": true,')],
    ['.codex/config.toml', 'features.hooks', (text) => `${text}\n[features]\nhooks = false\n`],
  ])('notices that %s switches hooks off', async (path, key, change) => {
    repo.write({ [path]: change(repo.read(path)) });
    expect(await messages()).toEqual([expect.stringContaining(`\`${key}\` in ${path} switches hooks off`)]);
  });

  test("leaves hooks that are off in a person's own settings to doctor", async () => {
    repo.write({ '.claude/settings.local.json': { disableAllHooks: true } });
    expect(await messages()).toEqual([]);
    repo.git('clean', '-qfx', '.claude');
  });

  test("notices once that the hook's policy is missing, also if only the commit lacks it", async () => {
    const missing = ['.perms/policy.jsonl is missing, so the hook refuses every call'];
    repo.git('rm', '-q', '--cached', '.perms/policy.jsonl');
    expect([await messages(), await messages({ staged: true })]).toEqual([[], missing]);
    repo.git('clean', '-qf', '.perms');
    expect(await messages()).toEqual(missing);
  });

  test('is quiet once init has taken the hook and the sandbox out', async () => {
    expect(repo.perms(['init', '--no-enforce', '--no-sandbox']).status).toBe(0);
    expect(await messages()).toEqual([]);
  });
});
