import { expect, test } from 'vitest';
import { profile } from '../support/codex.ts';
import { repository } from '../support/repository.ts';

const CONFIG = '.codex/config.toml';
const SCOPED = profile({ '.': 'read', src: 'write', '.env': 'deny' }, { base: ':read-only' });

test('both agents answer under each call', () => {
  const permissions = { defaultMode: 'default', deny: ['Edit(/deploy/**)'] };
  const repo = repository({ [CONFIG]: SCOPED, '.claude/settings.json': { permissions }, 'src/a.ts': '' });
  const { stdout, status } = repo.perms(['explain', 'deploy/a.sh', 'src/a.ts']);
  expect(status).toBe(0);
  expect(stdout).toMatch(/a\.sh\n {2}Claude Code: deny.*Codex: ask.*a\.ts\n {2}Claude Code: ask.*Codex: allow/s);
  expect(stdout).toContain(`"src" = "write"  ${CONFIG}:6`);
});

test.each([
  ['a glob on a write', profile({ 'src/*.ts': 'write' }), /config\.toml:5: "src\/\*\.ts" is a glob/],
  ['a profile that is not there', 'default_permissions = "gone"', /config\.toml:1: there is no profile named "gone"/],
  ['malformed TOML', '\nsandbox_mode = read-only', /config\.toml:2: malformed TOML/],
])('%s ends with exit 2, the place and the cause', (_, config, cause) => {
  const { status, stdout, stderr } = repository({ [CONFIG]: config }).perms(['explain', 'a.ts']);
  expect([status, stdout]).toEqual([2, '']);
  expect(stderr).toMatch(cause);
});

test('a byte-order mark and CRLF change no verdict', () => {
  const verdicts = (config) =>
    repository({ [CONFIG]: config, 'src/a.ts': '' })
      .perms(['explain', 'src/a.ts', 'b.ts', '--read', '.env', '--format', 'json'])
      .json()
      .results.map(({ verdict }) => verdict);
  expect(verdicts(`\uFEFF${SCOPED.replaceAll('\n', '\r\n')}`)).toEqual(['allow', 'ask', 'deny']);
});

test('it warns of a start in a subfolder, an untrusted project and a grant of one file', () => {
  const repo = repository({ [CONFIG]: profile({ 'a.ts': 'write' }), 'src/a.ts': '' });
  repo.write({ '~/.codex/config.toml': `[projects.${JSON.stringify(repo.root)}]\ntrust_level = "untrusted"\n` });
  const { stderr } = repo.perms(['explain', 'a.ts'], { cwd: 'src' });
  for (const caveat of ['paths from here', 'as untrusted', 'grants one file']) expect(stderr).toContain(caveat);
});

test('tools follow the settings of their server, and a fetch needs the network', () => {
  const server = '[mcp_servers.db]\ncommand = "db"\ndisabled_tools = ["drop"]\ntools.write.approval_mode = "prompt"\n';
  const calls = [
    ...['drop', 'write', 'query'].map((name) => ({ tool: `mcp__db__${name}` })),
    { fetch: 'https://example.com/' },
  ];
  const { results } = repository({ [CONFIG]: server })
    .perms(['explain', '--calls', '-', '--format', 'json'], { input: JSON.stringify(calls) })
    .json();
  expect(results.map(({ verdict, certain }) => `${verdict}${certain ? '' : '?'}`)).toEqual([
    'deny',
    'ask',
    'allow?',
    'ask',
  ]);
});
