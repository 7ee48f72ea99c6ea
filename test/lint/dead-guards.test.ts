import { describe, expect, test } from 'vitest';
import { lint } from '../../src/commands/lint/index.ts';
import { renderLint } from '../../src/commands/lint/text.ts';
import { atHomeOf, linted } from '../support/lint.ts';
import { repository } from '../support/repository.ts';

const SETTINGS = '.claude/settings.json';
const messages = async (check, permissions, files) =>
  (await linted(permissions, files)).of(check).map(({ message }) => message);
const matching = (text) => (text ? [expect.stringContaining(text)] : []);

test.each([
  ['Bash(git commit:*)', 'exit 2', 'never runs'],
  ['bash', 'exit 2', 'never runs'],
  ['Edit|MultiEdit', 'exit 2', undefined],
  ['mcp__db__.*', 'exit 2', undefined],
  ['Notebook(Edit|Read)', 'exit 2', undefined],
  ['Bash', 'case $CLAUDE_TOOL_INPUT in *push*) exit 2;; esac', 'never sets $CLAUDE_TOOL_INPUT'],
  ['Bash', './missing.sh', 'not in the repository'],
  ['Bash', '[ -x ./optional.sh ] && ./optional.sh', undefined],
  ['Bash', 'node dist/guard.js', undefined],
  ['Bash', 'sh one.sh', 'exit code 1'],
  ['Bash', 'sh two.sh', undefined],
])('dead-hook: on %s, %s', async (matcher, command, expected) => {
  const files = {
    [SETTINGS]: { hooks: { PreToolUse: [{ matcher, hooks: [{ type: 'command', command }] }] } },
    'one.sh': 'echo Blocked; exit 1',
    'two.sh': 'command -v jq || exit 1\necho Blocked; exit 2',
  };
  expect(await messages('dead-hook', undefined, files)).toEqual(matching(expected));
});

test.each([
  [{ filesystem: { denyWrite: ['./private'] } }, [], 'the sandbox is off'],
  [{ enabled: true, filesystem: { denyRead: ['./private'] } }, [], 'the Read tool still reads'],
  [{ enabled: true, filesystem: { denyRead: ['./private'] } }, ['Read(/private/**)'], undefined],
  [{ enabled: true, excludedCommands: ['docker'] }, [], 'no arguments'],
  [{ enabled: true, excludedCommands: ['docker *'] }, [], undefined],
])('sandbox-gap: %j beside %j', async (sandbox, deny, expected) => {
  const files = { [SETTINGS]: { sandbox, permissions: { deny } }, 'private/a': '' };
  expect(await messages('sandbox-gap', undefined, files)).toEqual(matching(expected));
});

const SERVERS = { '.mcp.json': { mcpServers: { tracker_server: { command: 'x' } } } };
const IGNORE = { '.claudeignore': '\uFEFF# note\r\nprivate/\r\n', 'private/a': '' };

test.each([
  ['ignore-file', {}, IGNORE, 'can still read private/'],
  ['ignore-file', { deny: ['Read(/private/**)'] }, IGNORE, undefined],
  ['unknown-server', { deny: ['mcp__tracker'] }, SERVERS, '"tracker_server"'],
  ['unknown-server', { deny: ['mcp__tracker_server_close'] }, SERVERS, '"tracker_server"'],
  ['unknown-server', { deny: ['mcp__mail'] }, SERVERS, undefined],
  ['overbroad-deny', { deny: ['Bash(git push*-f*)'] }, {}, 'my-feature'],
  ['overbroad-deny', { deny: ['Bash(git push *)'] }, {}, undefined],
  ['powershell-bypass', { allow: ['PowerShell(git *)'], deny: ['Bash(git push *)'] }, {}, '`git push`'],
  [
    'powershell-bypass',
    { allow: ['PowerShell(git *)'], deny: ['Bash(git push *)', 'PowerShell(git push *)'] },
    {},
    undefined,
  ],
  ['destructive-allow', { allow: ['Bash(rm:*)'] }, {}, 'rm -rf'],
  ['destructive-allow', { allow: ['Bash(rm:*)'], ask: ['Bash(rm -r*)'] }, {}, undefined],
  ['malformed-rule', { deny: ['Bash(command:git push *)'] }, {}, '"command:"'],
  ['malformed-rule', { deny: ['Bash(command:*)'] }, {}, undefined],
  ['shadowed-rule', { allow: ['Read(**/.env.example)'], deny: ['Read(**/.env.*)'] }, {}, 'beats it'],
  [
    'missing-deploy-deny',
    { allow: ['Write(/infra/**)'] },
    { 'infra/main.tf': 'terraform {}' },
    'once the other findings',
  ],
  ['redundant-rule', { allow: ['Bash', 'Bash(npm test)'] }, {}, undefined],
])('%s: %j', async (check, permissions, files, expected) => {
  expect(await messages(check, permissions, files)).toEqual(matching(expected));
});

test.each([
  ['[mcp_servers.a]\nenabled = false', 'neither a command nor a url'],
  ['[mcp_servers.a]\ncommand = "x"\ndisabled_tools = "drop"', 'disabled_tools'],
  ['[history]\npersistence = "off"', 'persistence'],
])('a Codex config that does not start: %j', async (text, expected) => {
  expect(await messages('invalid-setting', undefined, { '.codex/config.toml': text })).toEqual(matching(expected));
});

test('no fix writes a rule that is still dead', async () => {
  const [finding] = (await linted({ deny: ['Bash(*|bash:*)'] })).of('dead-command');
  expect(finding.fix).toBeNull();
});

test('the text puts errors first, groups what is alike, and only counts info', async () => {
  const deny = ['a', 'b', 'c'].map((name) => `Write(/${name}/**)`);
  const result = await linted({ allow: ['Bash(rm:*)', 'Bash(make x)', 'Bash(make x)'], deny });
  const heads = (lines) => lines.flatMap((line) => /^\w+\[[\w-]+\]/.exec(line) ?? []);
  expect(heads(renderLint(result, false))).toEqual(['error[write-rule]', 'warning[destructive-allow]']);
  expect(renderLint(result, false).join('\n')).toMatch(/also: Write\(\/b.*Write\(\/c.*1 info/s);
  expect(heads(renderLint(result, false, true))).toHaveLength(5);
});

describe('in a repository', () => {
  const rules = (...deny) => ({ [SETTINGS]: { permissions: { deny } } });
  const found = async (repo, options) =>
    (await atHomeOf(repo, () => lint({ cwd: repo.root, ...options }))).findings.map(({ rule }) => rule);

  test("a hook's script without its run bit is reported", async () => {
    const hooks = { PreToolUse: [{ hooks: [{ type: 'command', command: './guard.sh' }] }] };
    const repo = repository({ [SETTINGS]: { hooks }, 'guard.sh': 'exit 2\n' });
    const { findings } = await atHomeOf(repo, () => lint({ cwd: repo.root }));
    expect(findings.map(({ message }) => message)).toContainEqual(expect.stringContaining('not executable'));
  });

  test('--base leaves out what the base has too', async () => {
    const repo = repository(rules('Write(/a/**)'));
    repo.write(rules('Write(/b/**)', 'Write(/a/**)'));
    expect(await found(repo, { base: 'HEAD' })).toEqual(['Write(/b/**)']);
  });

  test("a hook manager's file names lint all the settings", async () => {
    const repo = repository({ ...rules('Write(/a/**)'), 'package.json': {}, 'notes.md': '' });
    expect(await found(repo, { staged: true, files: ['package.json', 'notes.md'] })).toEqual(['Write(/a/**)']);
  });
});
