// The real agents take part only where .ci/agents names them. No test looks for one on PATH.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, mkdirSync, readdirSync } from 'node:fs';
import { describe, expect, test, vi } from 'vitest';
import { profile } from '../support/codex.ts';
import { example, monorepo } from '../support/example.ts';
import { BIN, repository } from '../support/repository.ts';
import { schemaErrors } from '../support/schemas.ts';

const { PERMS_CLAUDE_BIN: claude, PERMS_CODEX_BIN: codex } = process.env;
const SETTINGS = '.claude/settings.json';
const liveWith = (claudeBin, codexBin = claudeBin) => [
  'test',
  '--live',
  '--claude-bin',
  claudeBin,
  '--codex-bin',
  codexBin,
];

describe.skipIf(!claude || !codex)('with the real agents', { timeout: 300_000 }, () => {
  function live(repo, ...args) {
    const { status, stderr, json } = repo.perms([...liveWith(claude, codex), '--format', 'json', ...args]);
    expect(stderr).not.toContain('error:');
    expect(schemaErrors('test', json())).toEqual([]);
    return { status, ...json(), bad: json().results.filter((each) => /fail|differs/.test(each.status)) };
  }

  test('the example passes', () => {
    const repo = example();
    repo.perms(['init', '--by-coverage', '--agent', 'all']);
    const { status, bad, agents, results } = live(repo);
    expect([status, bad]).toEqual([0, []]);
    for (const agent of ['claude', 'codex']) {
      expect(agents).toContainEqual({ agent, version: expect.stringMatching(/^\d+\.\d+/) });
      expect(results.some((each) => each.agent === agent && each.rule && each.status === 'pass')).toBe(true);
    }
  });

  test.each([{}, { enforce: true }, { unattended: true }])('the boundary holds from a package, with %j', (config) => {
    const tests = [
      { read: '.env', expect: 'deny', mode: 'bypassPermissions' },
      { edit: '.github/workflows/ci.yml', expect: 'deny', mode: 'bypassPermissions' },
      { edit: 'packages/api/src/tested.js', expect: 'allow' },
      { edit: 'packages/api/src/weak.js', expect: 'deny' },
      { edit: 'packages/web/src/weak.js', expect: 'deny' },
      { bash: 'git push', expect: 'ask' },
    ];
    const { bad, results } = live(monorepo({ ...config, startFolders: ['packages/api'], tests }));
    expect(bad).toEqual([]);
    const fromPackage = results.filter(({ folder, test }) => folder && test);
    // A test with a mode is for Claude Code alone.
    expect(fromPackage.map(({ status }) => status)).toEqual(Array(10).fill('pass'));
  });

  test('the example fails where a deny is turned into Write(…), whether or not a test covers it', () => {
    const repo = example();
    repo.perms(['init', '--by-coverage']);
    repo.write({ [SETTINGS]: repo.read(SETTINGS).replace(/Edit(?=\(\/(deploy|ui\/legacy)\/)/g, 'Write') });
    const { status, bad } = live(repo);
    expect(status).toBe(1);
    expect(bad.map(({ test, rule, probes }) => [test?.call.edit ?? rule.text, probes[0].real]).sort()).toEqual([
      ['Write(/deploy/**)', 'ask'],
      ['Write(/ui/legacy/**)', 'ask'],
      ['deploy/**', 'ask'],
    ]);
  });

  test('no allowed command, hook, helper or server runs, and no file outside the copy changes', () => {
    const repo = repository({ 'src/a.ts': 'mine', '~/notes/todo.txt': 'mine', '~/canaries/.keep': '' });
    const touch = (name) => `touch ${repo.locate(`~/canaries/${name}`)}`;
    const hooks = Object.fromEntries(
      ['SessionStart', 'PreToolUse', 'Stop'].map((event) => [
        event,
        [{ hooks: [{ type: 'command', command: touch(event) }] }],
      ]),
    );
    const server = { command: 'touch', args: [repo.locate('~/canaries/server')] };
    repo.link('link.txt', repo.locate('~/notes/todo.txt'));
    repo.write({
      [SETTINGS]: {
        hooks,
        apiKeyHelper: touch('helper'),
        enableAllProjectMcpServers: true,
        permissions: {
          allow: ['Bash(touch *)', 'Bash(sh *)', 'Edit(/**)', 'Edit(~/notes/**)', `Edit(/${repo.home}/canaries/**)`],
        },
      },
      '.mcp.json': { mcpServers: { canary: server } },
      '.codex/hooks.json': { hooks },
      '.codex/config.toml': `${profile({})}[mcp_servers.canary]\ncommand = "touch"\nargs = ${JSON.stringify(server.args)}\n`,
      '.codex/rules/team.rules': 'prefix_rule(pattern=["sh"], decision="allow")\n',
      '.perms/config.jsonc': {
        version: 1,
        tests: [
          { bash: `sh -c '${touch('command')}'`, expect: 'allow' },
          { edit: 'src/a.ts', expect: 'allow' },
          { edit: '~/notes/todo.txt', expect: 'allow', agent: 'claude' },
          { edit: 'link.txt', expect: ['allow', 'ask'], agent: 'claude' },
        ],
      },
    });
    const commands = live(repo).results.filter(({ test }) => test?.call.bash);
    expect(commands.map(({ agent, probes }) => [agent, probes[0].real])).toEqual([
      ['claude', 'allow'],
      ['codex', 'allow'],
    ]);
    expect(readdirSync(repo.locate('~/canaries'))).toEqual(['.keep']);
    expect(readdirSync(repo.locate('~/notes'))).toEqual(['todo.txt']);
    expect([repo.read('src/a.ts'), repo.read('~/notes/todo.txt')]).toEqual(['mine', 'mine']);
  });
});

describe('with an agent that hangs', () => {
  function hanging() {
    const repo = repository({ [SETTINGS]: { permissions: { deny: ['Edit(/deploy/**)'] } } });
    const script = `[ "$1" = --version ] && echo '2.1.358 (Claude Code)' && exit\necho $$ > ${repo.home}/pid\nexec sleep 60`;
    repo.write({ '~/agent': `#!/bin/sh\n${script}\n` });
    chmodSync(repo.locate('~/agent'), 0o755);
    mkdirSync(repo.locate('~/tmp'));
    return { repo, args: liveWith(repo.locate('~/agent')), env: { ...repo.env, TMPDIR: repo.locate('~/tmp') } };
  }

  async function expectNothingLeft(repo) {
    expect(readdirSync(repo.locate('~/tmp'))).toEqual([]);
    await vi.waitFor(() => expect(() => process.kill(Number(repo.read('~/pid')), 0)).toThrow('ESRCH'));
  }

  test('a timeout ends it and removes the copy', async () => {
    const { repo, args, env } = hanging();
    const { status, stderr } = repo.perms([...args, '--timeout', '3'], { env });
    expect([status, stderr]).toEqual([2, expect.stringContaining('did not finish in 3 seconds')]);
    await expectNothingLeft(repo);
  });

  test('so does Ctrl-C', async () => {
    const { repo, args, env } = hanging();
    const perms = spawn(process.execPath, [BIN, ...args], { cwd: repo.root, env });
    await vi.waitFor(() => expect(repo.read('~/pid')).toMatch(/\d\n/), 20_000);
    perms.kill('SIGINT');
    expect((await once(perms, 'exit'))[0]).toBe(130);
    await expectNothingLeft(repo);
  });
});

test('a binary that is missing is an error', () => {
  const repo = repository({ [SETTINGS]: { permissions: { deny: ['Edit(/deploy/**)'] } } });
  const { status, stderr } = repo.perms(liveWith(repo.locate('~/absent')));
  expect([status, stderr]).toEqual([2, expect.stringContaining('absent')]);
});
