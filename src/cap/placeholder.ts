// Where a target goes in a command, and whether it stays data there.

import { isShellOperand } from '../shell/wrappers.ts';
import { PermsError } from '../util/errors.ts';
import { nameOf } from '../util/paths.ts';

const PLACEHOLDER = '{}';
const SHELL = /^(ba|da|z|k|fi)?sh$/;
const INTERPRETER =
  /^((ba|da|z|k|fi)?sh|node|deno|bun|python[\d.]*|ruby|perl|php|pwsh|powershell|cmd|psql|mysql)(\.exe)?$/;
const HANDS_TO_SHELL = /^(g?make|just|task|ssh|su|watch|parallel|eval|flock)$/;
const CODE_OPTION = /^(-[a-z]*[cepr]|--(eval|print|command|execute)|[-/][cC](ommand)?)$/;

export function withTarget(command: readonly string[], target: string): string[] {
  return command.map((word) => word.split(PLACEHOLDER).join(target));
}

/** The place of the code that an interpreter gets on its command line, as in `sh -c CODE`. */
function codeAt(command: readonly string[], isScript: (word: string) => boolean): number | undefined {
  const interpreter = command.findIndex((word) => INTERPRETER.test(nameOf(word)));
  if (SHELL.test(nameOf(command[interpreter] ?? ''))) {
    // A shell's code is its first operand, wherever the `c` stands among its options.
    const operand = command.findIndex((_, index) => index > interpreter && isShellOperand(command, index));
    return command.slice(interpreter, operand).some((word) => /^-[a-z]*c[a-z]*$/i.test(word)) ? operand : undefined;
  }
  const next = command.findIndex((word, index) => index > interpreter && (CODE_OPTION.test(word) || isScript(word)));
  return interpreter >= 0 && CODE_OPTION.test(command[next] ?? '') ? next + 1 : undefined;
}

export function refuseUnsafeCommand(
  command: readonly string[],
  targets: readonly string[],
  isScript: (word: string) => boolean,
): void {
  const places = command.flatMap((word, index) => (word.includes(PLACEHOLDER) ? index : []));
  if (places.length === 0)
    throw new PermsError('the command has no {} for the target', 'end it like this: -- ./send-mail {}');
  const code = codeAt(command, isScript);
  if (places.some((index) => index === 0 || index === code)) {
    throw new PermsError(
      '{} stands where a target would be run as code',
      `pass it as an argument, as in: sh -c 'send "$1"' sh {}`,
    );
  }
  const relay = command.slice(0, places[0]).find((word) => HANDS_TO_SHELL.test(nameOf(word)));
  const active = relay && targets.find((target) => /[^\p{L}\p{N}@%+=:,./_-]/u.test(target));
  if (active)
    throw new PermsError(
      `${relay} would hand the target "${active}" to a shell`,
      'approve a script that takes the target as an argument',
    );
  const dashed = targets.find((target) => target.startsWith('-'));
  // After these, the program that was named takes no more options.
  const endOfOptions = command.findIndex(
    (word, index) =>
      word === '--' ||
      isScript(word) ||
      (index === code && command.slice(0, index).some((each) => SHELL.test(nameOf(each)))),
  );
  if (
    dashed === undefined ||
    places.every((index) => !command[index]?.startsWith(PLACEHOLDER) || (endOfOptions >= 0 && endOfOptions < index))
  )
    return;
  throw new PermsError(
    `${command[0]} would take the target "${dashed}" for an option`,
    'put -- before {}, or join it to its option, as in --to={}',
  );
}
