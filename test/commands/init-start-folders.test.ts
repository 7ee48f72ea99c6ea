import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { patternMatcher } from '../../src/patterns/path-pattern.ts';
import { expandStartFolders } from '../../src/policy/start-folders.ts';
import { patternsWithin } from '../../src/policy/within.ts';
import { monorepo } from '../support/example.ts';
import { repository } from '../support/repository.ts';
import { schemaErrors } from '../support/schemas.ts';

const API = 'packages/api/.claude/settings.json';

function verdicts(repo, agent, args) {
  const { results } = repo
    .perms(['explain', '--agent', agent, '--format', 'json', ...args], { cwd: 'packages/api' })
    .json();
  return results.map(({ verdict }) => verdict);
}

describe('a monorepo with start folders', () => {
  const repo = monorepo();
  const first = repo.perms(['init', '--format', 'json']);
  repo.commit();

  it("gives each package its share of the scope and the root's limits", () => {
    expect(schemaErrors('init', first.json())).toEqual([]);
    const edits = ['src/tested.js', 'src/weak.js', '../web/src/tested.js', '../../.github/workflows/ci.yml'];
    const others = ['--read', '../../.env', '--read', '.env.example', '--bash', 'git push'];
    expect(verdicts(repo, 'claude', [...edits, ...others])).toEqual([
      'allow',
      'deny',
      'ask',
      'deny',
      'deny',
      'allow',
      'ask',
    ]);
    expect(verdicts(repo, 'codex', [...edits, ...others])).toEqual([
      'allow',
      'ask',
      'ask',
      'ask',
      'deny',
      'allow',
      'ask',
    ]);
  });

  it('carries over the limits that people wrote at the root, and keeps what a package had', () => {
    const args = [
      '--mode',
      'bypassPermissions',
      '--bash',
      'acme prod up',
      '../../legal/terms.txt',
      '--read',
      'a.secret',
    ];
    expect(verdicts(repo, 'claude', args)).toEqual(['deny', 'deny', 'deny']);
    expect(repo.readJson(API).permissions.allow[0]).toBe('Bash(make api)');
  });

  it('writes no path of this machine, and is up to date, clean and tested at once', () => {
    expect(() => repo.git('grep', '-F', repo.home)).toThrow();
    expect(repo.perms(['init', '--check']).status).toBe(0);
    expect(repo.perms(['lint']).stdout).toMatch(/^No problems/);
    expect(repo.perms(['test']).stdout).toMatch(/started in packages\/api and packages\/web[\s\S]* 0 failed/);
  });

  it('reports one change of the policy once', () => {
    const config = repo.read('.perms/config.jsonc');
    repo.write({ '.perms/config.jsonc': config.replace('{', '{"commands": {"allow": ["acme list *"]},') });
    repo.perms(['init']);
    const { changes } = repo.perms(['diff', '--base', 'HEAD', '--format', 'json']).json();
    expect(changes.filter(({ agent }) => agent).map(({ summary }) => summary)).toEqual([
      expect.stringContaining('acme list'),
    ]);
    repo.git('checkout', '.');
  });

  it('notices a gate that is deleted in one package alone', () => {
    repo.write({ [API]: repo.read(API).replace('"Bash(git push *)",', '') });
    expect(repo.perms(['init', '--check']).stdout).toContain(API);
    expect(repo.perms(['lint']).stdout).toContain(`${API} lacks 1 rule`);
    expect(repo.perms(['diff', '--base', 'HEAD']).stdout).toContain('Started in `packages/api/`');
    repo.git('checkout', '.');
  });

  it('notices a new package', () => {
    repo.write({ 'packages/new/package.json': '{}' });
    expect(repo.perms(['lint']).stdout).toContain('packages/new is a start folder with no settings for Claude Code');
    expect(repo.perms(['doctor', '--agent', 'claude']).stdout).toContain('Started in packages/new: It has no settings');
    expect(repo.perms(['test']).status).toBe(1);
    repo.git('clean', '-fdq');
  });

  it('takes the rules out of a folder that the config drops, and out of all with --remove', () => {
    repo.write({ '.perms/config.jsonc': repo.read('.perms/config.jsonc').replace('packages/*', 'packages/api') });
    repo.perms(['init']);
    expect([repo.exists('packages/web/.claude'), repo.perms(['init', '--check']).status]).toEqual([false, 0]);
    repo.perms(['init', '--remove']);
    expect(repo.git('diff', '--name-only', 'HEAD~1')).toBe('.perms/config.jsonc\n');
  });
});

it('suggests the key where there are workspaces, and warns of a package with settings of its own', () => {
  const repo = repository({
    'pnpm-workspace.yaml':
      "packages:\n  # ours\n  - 'apps/*'\n  - packages/**\n  - '!apps/old'\ncatalog:\n  react: 19\n",
    [API]: { permissions: { allow: ['Bash(make api)'] } },
  });
  const { startFolders } = repo.perms(['init', '--format', 'json']).json();
  expect(startFolders.suggested).toEqual(['apps/*', 'packages/*', '!apps/old']);
  const { findings } = repo.perms(['lint', '--format', 'json']).json();
  expect(findings).toMatchObject([{ check: 'unprotected-folder', file: API }]);
});

it('reads the globs as people write them', () => {
  const files = ['.github/a', 'apps/a/x', 'apps/b/x', 'apps/old/x', 'lib/c/x'];
  expect(expandStartFolders(['.', './apps/*/', '!apps/old', 'lib\\c', '.github', 'none/*'], files)).toEqual({
    folders: ['.github', 'apps/a', 'apps/b', 'lib/c'],
    warnings: ['"none/*" in "startFolders" matches no folder that git sees.'],
  });
  expect(() => expandStartFolders(['../other'], files)).toThrow("not a path from the repository's root");
});

it('a pattern counted from a folder matches the same files in it', () => {
  const path = (...steps) =>
    fc.array(fc.constantFrom(...steps), { minLength: 1, maxLength: 3 }).map((all) => all.join('/'));
  fc.assert(
    fc.property(path('a', 'b', '*', '**', 'a*'), path('a', 'b'), path('a', 'b', 'ab'), (pattern, folder, file) => {
      const isMatched = patternsWithin(folder, pattern).some((each) => patternMatcher(each)(file));
      expect(isMatched).toBe(patternMatcher(pattern)(`${folder}/${file}`));
    }),
    { numRuns: 2000 },
  );
});
