import { expect, test } from 'vitest';
import { mcpGates } from '../../src/policy/mcp-gates.ts';
import { repository } from '../support/repository.ts';

const TOML = `[mcp_servers.stripe] # billing
command = "npx"

[mcp_servers."stripe.eu"]
url = "https://example.com/?key=hunter2"

[mcp_servers.docs]
command = "docs-server"
`;
const SERVERS = { 'team chat': { command: 'npx', args: ['slack-mcp-server'] }, pay__eu: {}, docs: { command: 'docs' } };

function verdicts(repo, agent, servers) {
  const input = JSON.stringify(servers.map((server) => ({ tool: `mcp__${server}__send` })));
  const mode = agent === 'claude' ? ['--mode', 'bypassPermissions'] : [];
  const args = ['explain', '--calls', '-', '--agent', agent, ...mode, '--format', 'json'];
  return repo
    .perms(args, { input })
    .json()
    .results.map(({ verdict }) => verdict);
}

test.each([
  ['x', ['https://mcp.stripe.com'], 'pay'],
  ['PayPal', [], 'pay'],
  ['x', ['docker', 'run', 'ghcr.io/github/github-mcp-server'], 'send'],
  ['x', ['https://api.githubcopilot.com/mcp/'], 'send'],
  ['x', ['https://gitlab.com/api/v4/mcp'], 'send'],
  ['x', ['node', '/opt/gmail-mcp/dist/index.js'], 'send'],
  ['x', ['uvx', '--from', 'git+https://github.com/someone/search'], undefined],
  ['x', ['node', '/home/me/github/search/index.js'], undefined],
  ['payload', ['npx', '@playwright/mcp'], undefined],
])('the server %s, started by %j, counts as %s', (name, launch, category) => {
  expect(mcpGates([{ name, file: '.mcp.json', launch }])[0]?.category).toBe(category);
});

test.each(['\n', '\r\n'])('servers that send or pay ask under both agents, and --remove undoes it (%j)', (lineEnd) => {
  const repo = repository({
    '.mcp.json': { mcpServers: SERVERS },
    '.codex/config.toml': `\uFEFF${TOML.replaceAll('\n', lineEnd)}`,
  });
  const { status, stdout } = repo.perms(['init', '--agent', 'all']);
  expect(status).toBe(0);
  expect(stdout).toMatch(/^MCP +Set to ask: team chat, pay__eu, stripe and stripe.eu\. Not gated: docs\.$/m);
  expect(verdicts(repo, 'claude', ['team_chat', 'pay__eu', 'docs'])).toEqual(['ask', 'ask', 'allow']);
  expect(verdicts(repo, 'codex', ['stripe', 'stripe.eu', 'docs'])).toEqual(['ask', 'ask', 'allow']);
  expect(stdout + repo.read('.perms/lock.json') + repo.read('AGENTS.md')).not.toContain('hunter2');
  expect(repo.perms(['lint', '--format', 'json']).json().findings).toEqual([]);
  expect(repo.perms(['init', '--dry-run', '--format', 'json']).json().changes).toEqual([]);
  repo.perms(['init', '--remove']);
  expect(repo.git('status', '--porcelain')).toBe('');
});

test('a gate that ends up under another server goes back to its own', () => {
  const repo = repository({ '.codex/config.toml': TOML });
  repo.perms(['init']);
  const text = repo.read('.codex/config.toml');
  repo.write({ '.codex/config.toml': text.replace('# billing\n', '# billing\ncommand = "a"\n[mcp_servers.other]\n') });
  repo.perms(['init']);
  expect(verdicts(repo, 'codex', ['stripe', 'other'])).toEqual(['ask', 'allow']);
});

test.each([
  ['[mcp_servers]\nstripe = { command = "a" }\n', 'no table header'],
  ['[mcp_servers.stripe]\ncommand = "a"\ndefault_tools_approval_mode = "approve"\n', 'your own default_tools'],
  ['[mcp_servers.stripe]\ncommand = "a"\ntools.refund.approval_mode = "approve"\n', 'stripe for: refund'],
  [`approval_policy = "never"\nsandbox_mode = "danger-full-access"\n${TOML}`, 'run in spite of their gate'],
])('a gate that cannot hold is named: %j', (toml, warning) => {
  const { status, stderr } = repository({ '.codex/config.toml': toml }).perms(['init']);
  expect([status, stderr]).toEqual([0, expect.stringContaining(warning)]);
});

test('a broken .mcp.json is named, and its servers are still gated by name', () => {
  const repo = repository({ '.mcp.json': '{"mcpServers": {"stripe": {"command" "a"}}}' });
  expect(repo.perms(['init']).stderr).toContain('.mcp.json:1 has a missing colon');
  expect(verdicts(repo, 'claude', ['stripe'])).toEqual(['ask']);
});

test('the config denies one category and turns another off', () => {
  const repo = repository({
    '.mcp.json': { mcpServers: SERVERS },
    '.codex/config.toml': TOML,
    '.perms/config.jsonc': { version: 1, gates: { pay: 'deny', send: 'off' } },
  });
  repo.perms(['init', '--agent', 'all']);
  expect(verdicts(repo, 'claude', ['pay__eu', 'team_chat'])).toEqual(['deny', 'allow']);
  expect(verdicts(repo, 'codex', ['stripe', 'docs'])).toEqual(['deny', 'allow']);
});
