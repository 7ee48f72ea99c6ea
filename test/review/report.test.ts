import { describe, expect, test } from 'vitest';
import { example } from '../support/example.ts';
import { repository } from '../support/repository.ts';

const dataIn = (html) => JSON.parse(/id="data">(.*?)<\/script>/s.exec(html)[1]);
const dataOf = (repo, ...flags) => dataIn(repo.perms(['report', '--output', '-', ...flags]).stdout);
const editOf = (data, path) => data.rulings[data.files.find((file) => file.path === path).edit[0]].verdict;

describe('perms report', () => {
  test('counts personal settings once git shares them, as diff does', () => {
    const local = '.claude/settings.local.json';
    const repo = repository({ 'a.ts': '', '.gitignore': local, [local]: { permissions: { allow: ['Edit(/a.ts)'] } } });
    expect(editOf(dataOf(repo), 'a.ts')).toBe('ask');
    repo.git('add', '-f', local);
    expect(editOf(dataOf(repo), 'a.ts')).toBe('allow');
  });

  test('gives every file and command the verdict that explain gives', () => {
    const repo = example();
    repo.perms(['init', '--by-coverage', '--agent', 'all']);
    const { files, commands, rulings, agents } = dataOf(repo);
    const asked = [
      ...files.flatMap((file) => ['edit', 'read', 'script'].map((kind) => [{ [kind]: file.path }, file[kind]])),
      ...commands.map((command) => [{ bash: command.line }, command.rulings]),
    ];
    const input = JSON.stringify(asked.map(([call]) => call));
    const { results } = repo.perms(['explain', '--calls', '-', '--format', 'json'], { input }).json();
    expect(agents.map(({ id }) => id)).toEqual(['claude', 'codex']);
    expect(new Set(commands.map(({ group }) => group))).toEqual(new Set(['task', 'risky', 'rule']));
    expect(results.map(({ verdict, reason }) => [verdict, reason])).toEqual(
      agents.flatMap((_, agent) => asked.map(([, at]) => [rulings[at[agent]].verdict, rulings[at[agent]].reason])),
    );
  });

  test('is the same on a rerun, and holds nothing personal, ignored or secret', () => {
    const token = `ghp_${'a1B2c3'.repeat(6)}`;
    const repo = repository({
      '.gitignore': 'private.txt\n.claude/settings.local.json\n',
      '.claude/settings.json': { permissions: { allow: [`Bash(deploy --token ${token})`] } },
      '.claude/settings.local.json': { permissions: { allow: ['Edit'] } },
      '~/.claude/settings.json': { permissions: { deny: ['Edit'] } },
      'private.txt': '',
      'src/a.ts': 'the contents',
    });
    expect(repo.perms(['report'], { cwd: 'src' }).stdout).toContain('Wrote perms-report.html: 3 files, 1 command.');
    const html = repo.read('src/perms-report.html');
    repo.perms(['report'], { cwd: 'src' });
    expect(repo.read('src/perms-report.html')).toBe(html);
    for (const text of [token, repo.home, 'private.txt', 'the contents']) expect(html).not.toContain(text);
    expect(editOf(dataIn(html), 'src/a.ts')).toBe('ask');
  });

  test('says so where settings are absent or do not load', () => {
    const repo = repository({}, { commit: false });
    expect(dataOf(repo).notes.join()).toContain('has no settings here');
    repo.write({ '.claude/settings.json': '{"permissions": {"deny": ["Edit",]}}', '.perms/config.jsonc': '{' });
    repo.write({ '.codex/config.toml': 'x = ' });
    const notes = dataOf(repo).notes.join('\n');
    for (const text of ['.claude/settings.json', 'Codex refuses to start', 'default thresholds'])
      expect(notes).toContain(text);
  });

  test('keeps an agent whose settings the change deletes', () => {
    const repo = repository({ '.claude/settings.json': {}, '.codex/config.toml': 'sandbox_mode = "read-only"\n' });
    repo.git('rm', '-rq', '.codex');
    expect(dataOf(repo, '--base', 'main').agents).toHaveLength(2);
  });

  test('writes nothing through a link, onto a folder, or for an unknown base', () => {
    const repo = repository({ 'src/a.ts': 'mine' });
    expect(repo.perms(['report', '--base', 'nowhere']).status).toBe(2);
    expect(repo.exists('perms-report.html')).toBe(false);
    repo.link('perms-report.html', 'src/a.ts');
    for (const flags of [[], ['--output', 'src']]) {
      expect(repo.perms(['report', ...flags])).toMatchObject({ status: 2, stderr: expect.stringContaining('plain') });
    }
    expect(repo.read('src/a.ts')).toBe('mine');
  });
});
