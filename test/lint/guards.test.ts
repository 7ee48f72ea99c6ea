import { describe, expect, test } from 'vitest';
import { linted } from '../support/lint.ts';
import { repository } from '../support/repository.ts';

const hooked = (command, permissions = { allow: ['Edit(/tools/**)'] }) => ({
  '.claude/settings.json': { permissions, hooks: { Stop: [{ hooks: [{ type: 'command', command }] }] } },
  'tools/guard.sh': '',
  'tools/guard.py': '',
});

describe('editable-guard', () => {
  test.each([
    ['sh tools/guard.sh', 'tools/guard.sh'],
    ['bash -euo pipefail tools/guard.sh', 'tools/guard.sh'],
    ['"$CLAUDE_PROJECT_DIR"/tools/guard.sh --strict', 'tools/guard.sh'],
    ['timeout 5 uv run ./tools/guard.py', 'tools/guard.py'],
    ['bash -c "python3 tools/guard.py || exit 2"', 'tools/guard.py'],
    ['ruff format tools/guard.py', undefined],
  ])('finds the script in %s', async (command, path) => {
    expect((await linted(undefined, hooked(command))).of('editable-guard')[0]?.witness?.edit).toBe(path);
  });

  test('finds git hooks under a wide allow, and none that a rule protects', async () => {
    const files = { '.githooks/pre-push': '' };
    expect((await linted({ allow: ['Edit(/**)'] }, files)).of('editable-guard')).toMatchObject([
      { witness: { edit: '.githooks/pre-push' } },
    ]);
    expect(
      (await linted({ allow: ['Edit(/**)'], ask: ['Edit(/.githooks/pre-push)'] }, files)).of('editable-guard'),
    ).toEqual([]);
  });

  test('init denies the scripts that hooks run', () => {
    const repo = repository(hooked('sh tools/guard.sh'));
    repo.perms(['init']);
    expect(repo.readJson('.claude/settings.json').permissions.deny).toContain('Edit(/tools/guard.sh)');
  });
});

describe('readable-secret', () => {
  test('finds ignored secrets, also in an ignored folder, and marks them local', async () => {
    const files = { '.gitignore': '.env\nprivate/\n', '.env': 'A=1', 'private/site.key': 'x' };
    const [finding] = (await linted({}, files)).of('readable-secret');
    expect(finding).toMatchObject({
      local: true,
      message: 'Claude Code can read .env and private/site.key with no prompt',
    });
  });

  test('passes over examples, test data, certificates, denied and pinned files', async () => {
    const files = {
      '.env.example': '',
      'test/fixtures/a.key': '',
      'site.pem': '-----BEGIN CERTIFICATE-----',
      '.env': '',
      '.env.test': '',
      '.perms/config.jsonc': { version: 1, readPins: { '.env.test': 'allow' } },
    };
    expect((await linted({ deny: ['Read(.env)'] }, files)).of('readable-secret')).toEqual([]);
  });
});

test('init works where .claude is a link inside the repository', () => {
  const repo = repository({ 'config/claude/settings.json': {} });
  repo.link('.claude', 'config/claude');
  expect(repo.perms(['init']).status).toBe(0);
  expect(repo.readJson('config/claude/settings.json').permissions.deny).toContain('Edit(/config/claude/settings.json)');
});

test('a file that is open from the root and from a subfolder is reported once', async () => {
  const files = { 'web/.claude/settings.json': {}, 'web/Dockerfile': '', 'web/.env': 'A=1' };
  const filesOf = async (permissions) => {
    const result = await linted(permissions, files);
    return ['readable-secret', 'missing-deploy-deny'].map((check) => result.of(check).map(({ file }) => file));
  };
  expect(await filesOf({})).toEqual([['.claude/settings.json'], ['.claude/settings.json']]);
  expect(await filesOf({ deny: ['Read(.env)', 'Edit(/web/Dockerfile)'] })).toEqual([
    ['web/.claude/settings.json'],
    ['web/.claude/settings.json'],
  ]);
});
