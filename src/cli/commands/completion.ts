import type { Command } from '../command.ts';

/** yargs prints the script, and answers its calls from the flags that each command declares. */
export const completionCommand: Command = (parser) =>
  parser.command(
    'completion',
    'Print a completion script for bash or zsh, whichever SHELL names',
    (inner) =>
      inner
        .example('$0 completion >> ~/.bashrc', 'Complete commands, flags and their values in bash')
        .example('$0 completion >> ~/.zshrc', 'The same in zsh, below compinit'),
    () => {
      parser.showCompletionScript();
    },
  );
