import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { BIN, repository } from '../support/repository.ts';

const repo = repository({ 'src/a.ts': '' });
const commandsIn = (help, above) =>
  [...help.split('Options:')[0].matchAll(new RegExp(`^  perms ${above}([a-z]+)`, 'gm'))].map((match) => match[1]);

test('the help of every command has an example', () => {
  const help = (words) => repo.perms([...words, '--help']).stdout;
  const commands = [
    [],
    ...commandsIn(help([]), '').map((name) => [name]),
    ...commandsIn(help(['cap']), 'cap ').map((name) => ['cap', name]),
  ];
  expect(commands).toEqual(expect.arrayContaining([['lint'], ['completion'], ['cap', 'status']]));
  for (const words of commands) expect(help(words)).toContain(`Examples:\n  ${['perms', ...words].join(' ')}`);
});

/** What bash offers for the last word, with the script that `perms completion` prints. */
function offered(...words) {
  const script = `perms() { "$NODE" "$BIN" "$@"; }
    eval "$(perms completion)"
    COMP_WORDS=(perms "$@"); COMP_CWORD=$#
    _perms_yargs_completions
    echo "\${COMPREPLY[@]}"`;
  const env = { ...repo.env, SHELL: 'bash', NODE: process.execPath, BIN };
  const { stdout, stderr } = spawnSync('bash', ['-c', script, 'bash', ...words], {
    cwd: repo.root,
    env,
    encoding: 'utf8',
  });
  return (stdout + stderr).trim();
}

test.each([
  [['li'], 'lint'],
  [['compl'], 'completion'],
  [['lint', '--sta'], '--staged'],
  [['lint', '--format', ''], 'text json github sarif'],
  [['init', '--agent', 'co'], 'codex'],
  [['init', '--by-cov'], '--by-coverage'],
  [['cap', 'ap'], 'approve'],
  [['cap', 'run', '--dry'], '--dry-run'],
  [['explain', 'src/'], ''],
])('bash completes %j, and runs no command', (words, expected) => {
  expect(offered(...words)).toBe(expected);
  expect(repo.git('status', '--porcelain', '--ignored')).toBe('');
});

test('zsh gets its own script', () => {
  expect(repo.perms(['completion'], { env: { SHELL: '/bin/zsh' } }).stdout).toMatch(/^#compdef perms/);
});

test('each --agent counts', () => {
  const explain = (...names) =>
    repo.perms(['explain', 'src/a.ts', '--format', 'json', ...names.flatMap((name) => ['--agent', name])]);
  const agents = (...names) =>
    explain(...names)
      .json()
      .results.map(({ agent }) => agent);
  expect(agents('claude', 'codex')).toEqual(['claude', 'codex']);
  expect(agents('codex', 'codex')).toEqual(['codex']);
  expect(explain('clod', 'codex')).toMatchObject({ status: 2, stderr: expect.stringContaining('clod') });
});
