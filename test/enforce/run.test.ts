import { execFile, spawnSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { describe, expect, test, vi } from 'vitest';
import { diff } from '../../src/commands/diff/index.ts';
import { checkInit } from '../../src/commands/init/check.ts';
import { init } from '../../src/commands/init/index.ts';
import { lint } from '../../src/commands/lint/index.ts';
import { byCoverage, lcov, measured, REPORT } from '../policy/support.ts';
import { BIN } from '../support/repository.ts';
import { schemaErrors } from '../support/schemas.ts';
import { enforced, FIGURES, patchOf, sessionIn, verdictOf } from './support.ts';

const POLICY = '.perms/policy.jsonl';
const SETTINGS = '.claude/settings.json';
const widened = (repo) => ({ [POLICY]: repo.read(POLICY).replace(/"weak",41,100/, '"tested"') });

describe('the end of a turn', () => {
  test('names what changed outside the scope, once, and not what was dirty before', async () => {
    const { repo, send, bash } = await enforced();
    repo.write({ 'src/mid.js': 'mine\n', 'deploy/run.sh': 'mine\n' });
    await send('UserPromptSubmit');
    repo.write({ 'src/good.js': 'a', 'src/weak.js': 'a', 'deploy/run.sh': 'a', 'run.log': 'a', 'tools/x y.js': 'a' });
    rmSync(repo.locate('db/migrations/1_a.sql'));
    const { decision, reason } = await send('Stop');
    expect(decision).toBe('block');
    expect(reason).toContain("`git stash push -u -- db/migrations/1_a.sql src/weak.js 'tools/x y.js'`");
    expect(reason).toMatch(/^(?!.*(mid|good|\.log)).*4 files.*deploy\/run\.sh had changes before/);
    expect([await bash('git restore src/weak.js'), await bash('git restore src/mid.js')]).toEqual(['none', 'ask']);
    expect(await send('Stop')).toEqual({ systemMessage: expect.stringContaining('4 files changed') });
  });

  test('sees a stray that was committed, and not what a change of branch brings', async () => {
    const { repo, send } = await enforced();
    repo.git('switch', '-qc', 'other');
    repo.commit({ 'src/mid.js': 'theirs\n' });
    repo.git('switch', '-q', 'main');
    await send('UserPromptSubmit');
    repo.git('switch', '-q', 'other');
    expect(await send('Stop')).toBeUndefined();
    repo.commit({ 'src/weak.js': 'a' });
    expect((await send('Stop')).reason).toMatch(/1 file.*You committed src\/weak\.js/);
  });

  test('leaves what a person approved, but not what a script did after a no', async () => {
    const { repo, send, use } = await enforced();
    const install = { tool_name: 'Bash', tool_input: { command: 'npm install left-pad' } };
    const edit = { tool_name: 'Write', tool_input: { file_path: `${repo.root}/src/mid.js` } };
    for (const [call, path] of [
      [install, 'package.json'],
      [edit, 'src/mid.js'],
    ]) {
      expect(verdictOf(await use(call.tool_name, call.tool_input))).toBe('ask');
      repo.write({ [path]: '{}' });
      await send('PostToolUse', call);
    }
    expect(await send('Stop')).toBeUndefined();
    await use(edit.tool_name, edit.tool_input);
    repo.write({ 'src/mid.js': 'by a script' });
    expect((await send('Stop')).reason).toContain('src/mid.js');
  });
});

describe('the policy of a run', () => {
  test('does not follow a change that was made during a turn', async () => {
    const { repo, send, edit } = await enforced();
    await send('UserPromptSubmit');
    repo.write(widened(repo));
    await send('Stop', { stop_hook_active: true });
    await send('UserPromptSubmit');
    expect(await edit('src/weak.js')).toBe('deny');
  });

  test('follows one that was made between turns', async () => {
    const { repo, send, edit } = await enforced();
    await send('UserPromptSubmit');
    await send('Stop');
    repo.write(widened(repo));
    await send('UserPromptSubmit');
    expect(await edit('src/weak.js')).toBe('allow');
  });

  test.each([
    ['', 'allow'],
    ['1', 'deny'],
  ])("follows a person's init, and not an agent's (CLAUDECODE=%s)", async (value, verdict) => {
    const { repo, edit } = await enforced();
    expect(await edit('src/weak.js')).toBe('deny');
    repo.write({ [REPORT]: lcov({ ...FIGURES, 'src/weak.js': 95 }) });
    vi.stubEnv('CLAUDECODE', value);
    await byCoverage(repo).finally(() => vi.unstubAllEnvs());
    expect(await edit('src/weak.js')).toBe(verdict);
  });

  test('reads as people save it, and refuses every call where it is damaged or gone', async () => {
    const { repo } = await enforced();
    const text = repo.read(POLICY);
    const verdictWith = (saved) => {
      repo.write({ [POLICY]: saved });
      return sessionIn(repo).edit('src/good.js');
    };
    expect(await verdictWith(`\uFEFF${text.replaceAll('\n', '\r\n')}`)).toBe('allow');
    for (const saved of ['', text.slice(0, 500), `${text}<<<<<<< HEAD\n`, text.replace('"version":1', '"version":2')])
      expect(await verdictWith(saved)).toBe('deny');
    rmSync(repo.locate(POLICY));
    expect(await sessionIn(repo).edit('src/good.js')).toBe('deny');
  });
});

describe('a budget', () => {
  test('of calls is exact among parallel processes and subagents', async () => {
    const { repo } = await enforced({ budget: { calls: 4 } });
    const call = (index) =>
      new Promise((resolve) => {
        const event = {
          hook_event_name: 'PreToolUse',
          session_id: 'p',
          cwd: repo.root,
          agent_id: `a${index % 3}`,
          tool_use_id: `t${index}`,
          tool_name: 'Grep',
          tool_input: {},
        };
        const options = { cwd: repo.root, env: repo.env };
        execFile(process.execPath, [BIN, 'enforce', '--agent', 'claude'], options, (_, stdout) =>
          resolve(stdout),
        ).stdin.end(JSON.stringify(event));
      });
    const stopped = (await Promise.all(Array.from({ length: 9 }, (_, index) => call(index))))
      .filter(Boolean)
      .map(JSON.parse);
    expect(stopped).toHaveLength(5);
    expect(stopped[0]).toMatchObject({
      continue: false,
      stopReason: expect.stringContaining('budget of 4 tool calls is spent'),
    });
  });

  test('of refusals stops the run, and Codex gets no key that would void the deny', async () => {
    const { edit, use } = await enforced({ budget: { denials: 2 } });
    expect([await edit('src/weak.js'), await edit('src/good.js'), await edit('src/weak.js')]).toEqual([
      'deny',
      'allow',
      'deny',
    ]);
    const answer = await use('Bash', { command: 'ls' }, {}, 'codex');
    expect([Object.keys(answer), verdictOf(answer)]).toEqual([['hookSpecificOutput'], 'deny']);
  });

  test('of minutes counts from the first event', async () => {
    const { edit } = await enforced({ budget: { minutes: 30 } });
    expect(await edit('src/good.js')).toBe('allow');
    const later = vi.spyOn(Date, 'now').mockReturnValue(Date.now() + 31 * 60_000);
    expect(await edit('src/good.js').finally(() => later.mockRestore())).toBe('deny');
  });

  test('that runs out during a call stops the run, and says so where a headless run prints it', async () => {
    const { repo, send } = await enforced({ budget: { tokens: 1000 } });
    repo.write({ '~/run.jsonl': `${JSON.stringify({ message: { id: 'a', usage: { input_tokens: 1000 } } })}\n` });
    expect(await send('PostToolBatch', { tool_calls: [], transcript_path: repo.locate('~/run.jsonl') })).toMatchObject({
      continue: false,
      systemMessage: expect.stringContaining('budget of 1,000 tokens is spent'),
    });
  });

  test("that runs out just before Codex's prompt is given as the reason for refusing the patch", async () => {
    const { repo, send } = await enforced({ budget: { tokens: 1000 } });
    const total = { payload: { info: { total_token_usage: { total_tokens: 1000 } } } };
    repo.write({ '~/run.jsonl': `${JSON.stringify(total)}\n` });
    const patch = { tool_name: 'apply_patch', tool_input: patchOf('*** Update File: src/good.js') };
    const answer = await send('PermissionRequest', { ...patch, transcript_path: repo.locate('~/run.jsonl') }, 'codex');
    expect(answer.hookSpecificOutput.decision).toEqual({
      behavior: 'deny',
      message: expect.stringContaining('budget of 1,000 tokens is spent'),
    });
  });

  test("of tokens counts each message once, and the subagents' too", async () => {
    const { repo, edit } = await enforced({ budget: { tokens: 1000 } });
    const line = (id, tokens) =>
      `${JSON.stringify({ message: { id, usage: { input_tokens: 100, cache_read_input_tokens: tokens } } })}\n`;
    const fields = { transcript_path: repo.locate('~/run.jsonl') };
    repo.write({ '~/run.jsonl': `${line('a', 400)}${line('a', 500)}{"half` });
    expect(await edit('src/good.js', fields)).toBe('allow');
    repo.write({ '~/run/subagents/agent-1.jsonl': line('b', 300) });
    expect(await edit('src/good.js', fields)).toBe('deny');
  });
});

describe('init --enforce', () => {
  test("keeps people's hooks, lints clean, changes nothing when run again, and is undone by --remove", async () => {
    const repo = measured(FIGURES);
    const own = { matcher: 'Bash', hooks: [{ type: 'command', command: 'echo mine' }] };
    repo.commit({ [SETTINGS]: { hooks: { PreToolUse: [own] } } });
    const result = await byCoverage(repo, { enforce: true, agent: 'all' });
    expect([result.warnings.filter((text) => !text.includes('changed after')), schemaErrors('init', result)]).toEqual([
      [],
      [],
    ]);
    expect(repo.readJson(SETTINGS).hooks.PreToolUse).toEqual([own, expect.anything()]);
    expect(repo.read(SETTINGS)).not.toContain('Edit(/src');
    expect((await lint({ cwd: repo.root })).findings).toEqual([]);
    expect((await init({ cwd: repo.root })).changes).toEqual([]);
    repo.perms(['init', '--remove']);
    expect(repo.git('status', '--porcelain')).toBe('');
  });

  // Codex withdraws its trust from a hook whose definition changes, so these texts may never be edited.
  test.each([
    [false, { command: '! command -v perms >/dev/null || perms enforce --agent codex || exit 1' }, 0],
    [true, { command: 'perms enforce --agent codex', onFailure: 'block' }, 127],
  ])('writes the released definition (unattended: %s)', async (unattended, hook, withoutPerms) => {
    const { repo } = await enforced({}, { unattended });
    const { hooks } = repo.readJson('.codex/hooks.json');
    expect(Object.keys(hooks)).toEqual(['UserPromptSubmit', 'PreToolUse', 'PermissionRequest', 'PostToolUse', 'Stop']);
    expect(hooks.PreToolUse).toEqual([{ hooks: [{ type: 'command', timeout: 60, ...hook }] }]);
    expect(spawnSync('/bin/sh', ['-c', hook.command], { env: { PATH: repo.home } }).status).toBe(withoutPerms);
  });

  test('has no drift for a new file, but has for an edited policy or a deleted hook', async () => {
    const { repo } = await enforced();
    repo.commit({ 'lib/new.js': 'run();\n', 'docs/new.md': '' });
    expect(await checkInit({ cwd: repo.root })).toMatchObject({ drift: [], unmeasured: ['lib/new.js'] });
    for (const change of [widened(repo), { [SETTINGS]: { ...repo.readJson(SETTINGS), hooks: {} } }]) {
      repo.write(change);
      expect((await checkInit({ cwd: repo.root })).drift).not.toEqual([]);
      repo.git('checkout', '.');
    }
  });

  test('shows in diff when its policy is loosened in any way', async () => {
    const { repo } = await enforced({ budget: { calls: 5 } });
    const edited = (from, to) => ({ [POLICY]: repo.read(POLICY).replace(from, to) });
    for (const [change, said] of [
      [widened(repo), '`src/weak.js` goes from deny to allow'],
      [edited('"calls":5', '"calls":500'), 'calls from 5 to 500'],
      [edited(/^.*"git","push".*\n/m, ''), 'gate on `git push`'],
      [edited('["tree"]\n', '["tree"]\n["folder","tools",true]\n'), 'creating `tools/'],
      [{ [SETTINGS]: { ...repo.readJson(SETTINGS), disableAllHooks: true } }, 'no longer enforces'],
    ]) {
      repo.write(change);
      const { changes } = await diff({ cwd: repo.root, base: 'HEAD' });
      expect(
        changes
          .filter(({ effect }) => effect !== 'narrows')
          .map(({ summary }) => summary)
          .join(),
      ).toContain(said);
      repo.git('checkout', '.');
    }
  });
});

describe('doctor', () => {
  const failures = (result) =>
    result
      .json()
      .checks.filter(({ status }) => status === 'fail')
      .map(({ agent, check }) => `${agent} ${check}`);

  test('names each thing that would leave the rules out of force, until it is mended', async () => {
    const { repo } = await enforced();
    repo.link('~/bin/git', spawnSync('which', ['git'], { encoding: 'utf8' }).stdout.trim());
    const doctor = (flags = [], cwd = '.') =>
      repo.perms(['doctor', '--format', 'json', ...flags], { cwd, env: { PATH: repo.locate('~/bin') } });
    repo.write({ '~/.claude.json': { theme: 'dark' }, '~/.codex/config.toml': 'model = "m"' });
    const first = doctor();
    expect([first.status, schemaErrors('doctor', first.json())]).toEqual([1, []]);
    expect(failures(first)).toEqual(['claude trust', 'claude hook', 'codex trust', 'codex hook-trust', 'codex hook']);

    repo.link('~/bin/perms', BIN);
    expect(doctor(['--trust']).status).toBe(0);
    expect([repo.readJson('~/.claude.json').theme, repo.read('~/.codex/config.toml').slice(0, 12)]).toEqual([
      'dark',
      'model = "m"\n',
    ]);
    expect(failures(doctor([], 'src'))).toEqual(['claude start', 'codex start']);

    repo.write({
      '~/bin/claude': '#!/bin/sh\necho "9.0.0 (Claude Code)"\n',
      '~/.claude/settings.json': { disableAllHooks: true },
      [SETTINGS]: { ...repo.readJson(SETTINGS), disableAllHooks: false },
    });
    spawnSync('chmod', ['+x', repo.locate('~/bin/claude')]);
    repo.write({ '.codex/hooks.json': repo.read('.codex/hooks.json').replace('60', '61') });
    expect(failures(doctor(['--trust']))).toEqual(['claude hook', 'claude release', 'codex hook-trust']);
  });
});

test('a capped job keeps its approval and ledger in a folder outside the clone', async () => {
  const { repo } = await enforced({ capFolder: '~/jobs/mine' });
  repo.write({ 'list.txt': 'a\nb\n' });
  expect(repo.perms(['cap', 'approve', 'mail', 'list.txt', '--yes', '--', 'echo', '{}']).status).toBe(0);
  expect([repo.exists('~/jobs/mine/mail/approval.json'), repo.exists('.perms/jobs')]).toEqual([true, false]);
  expect(repo.perms(['cap', 'run', 'mail', 'list.txt']).status).toBe(0);
  expect(repo.readJson(SETTINGS).permissions.deny).toContain('Edit(~/jobs/mine/**)');
});
