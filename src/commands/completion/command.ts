import { command, EXIT } from '../shared/flags.ts';
import { print } from '../shared/terminal.ts';

// yargs answers from the flags that each command declares, in the format of the shell that SHELL names.
// Its own scripts fail in any shell but the login shell, and in zsh they complete no file.
const SCRIPTS = {
  bash: `_perms() {
  local word=\${COMP_WORDS[COMP_CWORD]} offer
  COMPREPLY=()
  while IFS= read -r offer; do
    if [[ $offer == "$word"* && ($word || $offer != -*) ]]; then COMPREPLY+=("$offer"); fi
  done < <(SHELL=bash perms --get-yargs-completions "\${COMP_WORDS[@]:0:COMP_CWORD+1}" 2>/dev/null)
}
complete -o bashdefault -o default -F _perms perms`,
  zsh: `#compdef perms
_perms() {
  local -a offers
  offers=(\${(f)"$(SHELL=zsh perms --get-yargs-completions "\${(@)words[1,CURRENT]}" 2>/dev/null)"})
  [[ -n $PREFIX ]] || offers=(\${offers:#-*})
  _describe perms offers || _files
}
compdef _perms perms`,
};

export const completionCommand = command({
  usage: 'completion [shell]',
  summary: 'Print a completion script for bash or zsh',
  flags: (parser) =>
    parser
      .positional('shell', { choices: ['bash', 'zsh'] as const, describe: 'By default, the one that SHELL names' })
      .example('$0 completion bash >> ~/.bashrc', 'Complete commands, flags, their values and files')
      .example('$0 completion zsh >> ~/.zshrc', 'The same in zsh, below compinit'),
  async run({ shell }) {
    print([SCRIPTS[shell ?? (process.env.SHELL?.includes('zsh') ? 'zsh' : 'bash')]]);
    return EXIT.fine;
  },
});
