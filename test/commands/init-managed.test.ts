import { describe, expect, it } from 'vitest';
import recorded from '../../fixtures/managed-runs.json';
import { AGENTS } from '../../src/agents/index.ts';
import { memorySnapshot } from '../support/memory.ts';
import { repository } from '../support/repository.ts';
import { schemaErrors } from '../support/schemas.ts';

const [SETTINGS, REQUIREMENTS] = ['out/managed-settings.json', 'out/requirements.toml'];
const findings = (repo, ...files) =>
  repo
    .perms(['lint', '--all', '--format', 'json', ...files])
    .json()
    .findings.map(({ check, message }) => `${check}: ${message}`);

describe('init --managed', () => {
  const repo = repository({ '.perms/config.jsonc': recorded.config });
  const written = repo.perms(['init', '--managed', 'out', '--format', 'json']);

  it('writes only its folder, and says what the files cannot express', () => {
    expect(schemaErrors('init-managed', written.json())).toEqual([]);
    expect(repo.git('status', '--short')).toBe('?? out/\n');
    expect(written.json().files.map(({ losses }) => losses.flatMap(({ paths }) => paths))).toEqual([
      ['billing/**'],
      expect.arrayContaining(['billing/**', '**/.env']),
    ]);
    expect(findings(repo)).toEqual([]);
    expect(repo.perms(['init', '--managed', 'out', '--check']).status).toBe(0);
  });

  it.each(recorded.runs)('$agent obeyed them in $name', async ({ agent: id, mode, cwd, files, probes }) => {
    const agent = AGENTS.find((each) => each.id === id);
    const disk = memorySnapshot({ ...files, [SETTINGS]: repo.read(SETTINGS), [REQUIREMENTS]: repo.read(REQUIREMENTS) });
    const { root } = disk;
    const context = { root, cwd: cwd ? `${root}/${cwd}` : root, home: '/home/dev', disk, mode, managedFolder: 'out' };
    const settings = await agent.read(disk, context, ['project', 'managed']);
    for (const { verdict, ...call } of probes) {
      const [[kind, target]] = Object.entries(call);
      // Of Codex's requirements, only the command rules are modelled.
      if (!target.startsWith('~')) expect(agent.decide(settings, { kind, target }, context).verdict).toBe(verdict);
    }
  });

  it("keeps an administrator's own settings, through a rerun and a removal", () => {
    const own = {
      [SETTINGS]: '{\n  "permissions": {\n    "deny": ["WebFetch"]\n  }\n}\n',
      [REQUIREMENTS]: 'allowed_sandbox_modes = ["read-only"]\n',
    };
    const admin = repository(own);
    expect(admin.perms(['init', '--managed', 'out']).stderr).toContain('Your own allowed_sandbox_modes was left');
    expect(admin.readJson(SETTINGS).permissions.deny[0]).toBe('WebFetch');
    admin.write({ '.perms/config.jsonc': { version: 1, gates: { deploy: 'deny' } } });
    expect(admin.perms(['init', '--managed', 'out', '--check']).status).toBe(1);
    admin.perms(['init', '--managed', 'out', '--remove']);
    expect(admin.git('status', '--short', 'out')).toBe('');
  });

  it('refuses the folder in which the files would be in force', () => {
    const { status, stderr } = repo.perms(['init', '--managed', '/etc/codex', '--dry-run']);
    expect([status, stderr]).toEqual([2, expect.stringContaining('would be in force at once')]);
  });
});

describe("an administrator's files", () => {
  it('are linted as what they are', () => {
    const repo = repository({
      [SETTINGS]: { allowManagedPermissionRulesOnly: true, permissions: { disableBypassPermissionsMode: true } },
      [REQUIREMENTS]:
        'allowed_approval_policies = ["nevr"]\nsandbox_mode = "read-only"\n[permissions.filesystem]\ndeny_read = [".env"]\nallowed_sandbox_modes = ["read-only"]\n',
      'docs/requirements.toml': '[project]\nsphinx = "7"\n',
      'main.tf': '',
    });
    expect(findings(repo)).toEqual([
      expect.stringMatching(/^invalid-setting: Claude Code skips this managed setting/),
      expect.stringMatching(/^invalid-setting: Codex refuses to start.*not "nevr"/),
      expect.stringMatching(/^ignored-setting: Codex does not read sandbox_mode in requirements/),
      expect.stringMatching(/^ignored-setting: ".env" does not count from a project/),
      expect.stringMatching(/^ignored-setting: Codex does not read allowed_sandbox_modes inside a table/),
    ]);
  });

  const rule = (decision) => `[[rules.prefix_rules]]\npattern = [{ token = "helm" }]\ndecision = "${decision}"\n`;
  const modes = (...more) => `allowed_sandbox_modes = ${JSON.stringify(['read-only', ...more])}\n`;
  it.each([
    [REQUIREMENTS, rule('forbidden'), rule('prompt'), 'widens'],
    [REQUIREMENTS, modes(), modes('danger-full-access'), 'widens'],
    [REQUIREMENTS, modes() + rule('prompt'), rule('prompt'), 'widens'],
    [REQUIREMENTS, modes('workspace-write'), modes(), 'narrows'],
    [REQUIREMENTS, '[permissions.filesystem]\ndeny_read = ["~/.ssh"]\n', '', 'widens'],
    ['out/managed-settings.d/a.json', { permissions: { deny: ['Bash(helm *)'] } }, {}, 'widens'],
    [SETTINGS, { allowManagedHooksOnly: true }, {}, 'may-widen'],
  ])('are reviewed: %s from %j to %j %s', (path, before, after, effect) => {
    const repo = repository({ [path]: before });
    repo.write({ [path]: after });
    const { changes } = repo.perms(['diff', '--base', 'HEAD', '--format', 'json']).json();
    expect(changes).toMatchObject([{ effect, summary: expect.stringMatching(/^In every project: /) }]);
  });
});

it("warns where the repository loosens the shared policy, and diff knows the files' generated rules", () => {
  const config = { version: 1, extends: ['../policy.jsonc'] };
  const repo = repository({ 'policy.jsonc': { version: 1, gates: { pay: 'deny' } }, '.perms/config.jsonc': config });
  repo.perms(['init', '--managed', 'out']);
  repo.commit();
  repo.write({ '.perms/config.jsonc': { ...config, gates: { pay: 'off' } } });
  expect(repo.perms(['init', '--managed', 'out']).stderr).toMatch(/config\.jsonc.*policy\.jsonc/s);
  const { stdout } = repo.perms(['diff', '--base', 'HEAD']);
  expect(stdout).toContain(SETTINGS);
  expect(stdout).not.toContain('written by a person');
});
