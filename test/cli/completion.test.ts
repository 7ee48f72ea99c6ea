import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { optionalProgram } from '../support/programs.ts';
import { BIN, repository } from '../support/repository.ts';

const ZSH = optionalProgram('zsh');
const repo = repository({ 'src/alpha.ts': '' });
const PERMS = 'perms() { "$NODE" "$BIN" "$@"; }';

function run(shell, args, more) {
  const env = { ...repo.env, NODE: process.execPath, BIN, ...more };
  const { stdout, stderr } = spawnSync(shell, args, { cwd: repo.root, env, encoding: 'utf8', timeout: 20_000 });
  return (stdout + stderr).trim();
}

/** What bash offers for the last word, started from another login shell. */
function offered(...words) {
  const script = `${PERMS}
    eval "$(perms completion bash)"
    COMP_WORDS=(perms "$@"); COMP_CWORD=$#
    _perms
    echo "\${COMPREPLY[@]}"`;
  return run('bash', ['-c', script, 'bash', ...words], { SHELL: '/bin/zsh' });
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
  [['explain', ''], ''],
])('bash completes %j, and runs no command', (words, expected) => {
  expect(offered(...words)).toBe(expected);
  expect(repo.git('status', '--porcelain', '--ignored')).toBe('');
});

test.skipIf(!ZSH)('zsh completes commands, flags, values and files at a real prompt', () => {
  const lines = {
    'perms li': 'perms lint',
    'perms lint --sta': 'perms lint --staged',
    'perms init --agent co': 'perms init --agent codex',
    'perms cap ap': 'perms cap approve',
    'perms explain src/al': 'perms explain src/alpha.ts',
    'perms explain ': 'perms explain src/',
  };
  repo.write({
    '~/.zshrc': `${PERMS}
      autoload -U compinit; compinit -u -D
      eval "$(perms completion zsh)"
      keep() { print -r -- $BUFFER >> ~/lines; BUFFER= }
      zle -N keep; bindkey '^K' keep
      zle-line-init() { print ready }; zle -N zle-line-init\n`,
  });
  const script = `zmodload zsh/zpty; zpty shell zsh -d -i; zpty -r shell seen '*ready*'
    for line; do zpty -wn shell $line$'\\t\\C-k'; done
    zpty -w shell exit; zpty -r shell >/dev/null`;
  run(ZSH, ['-f', '-c', script, 'zsh', ...Object.keys(lines)], { SHELL: '/bin/bash', TERM: 'xterm' });
  expect(repo.read('~/lines').trim().split(/ *\n/)).toEqual(Object.values(lines));
});

test('without a name, SHELL says which script is meant', () => {
  expect(repo.perms(['completion'], { env: { SHELL: '/bin/zsh' } }).stdout).toMatch(/^#compdef perms/);
  expect(repo.perms(['completion'], { env: { SHELL: '/bin/bash' } }).stdout).toContain('complete -o');
});
