import type { ShellWord } from '../../../shell/word.ts';
import { ANY_ARGUMENTS, CHECKED, type Checked, EXACT_LINES, FED_BY_XARGS, TAKE_GLOBS } from './read-only-programs.ts';

/** `perhaps` is a read-only program with an option that has not been recorded. */
export type ReadOnly = 'yes' | 'no' | 'perhaps';

const GIT_FORMAT = /%|=(t?format:|(oneline|short|medium|full|fuller|reference|email|raw)$)/;

export const FIND_ACTION = /^-(delete|exec|execdir|ok|okdir|fprint0?|fprintf|fls|files0-from)$/;

/** Whether Claude Code runs a command with no rule, as long as its files may be read. */
export function readOnlyStatus(words: readonly ShellWord[]): ReadOnly {
  const values = words.map(({ value }) => value);
  const [program = '', ...rest] = values;
  if (!TAKE_GLOBS.has(program) && words.some(({ literal }) => !literal)) return 'no';
  if (ANY_ARGUMENTS.has(program) || EXACT_LINES.includes(values.join(' '))) return 'yes';
  if (program === 'find') return rest.some((value) => FIND_ACTION.test(value)) ? 'no' : 'yes';
  // What could be an expansion counts as one, even in quotes.
  if (program !== 'jq' && rest.some((value) => /[$`]|^[^{]*\{.*(,|\.\.)/s.test(value))) return 'no';
  if (program === 'git' && rest.some((value) => /^--(format|pretty)=/.test(value) && !GIT_FORMAT.test(value)))
    return 'no';
  if (program === 'sed') return isReadOnlySed(rest) ? 'yes' : 'no';
  if (program === 'xargs') {
    const fed = rest.find((value) => !['-0', '-r'].includes(value));
    return fed === undefined || FED_BY_XARGS.has(fed) ? 'yes' : 'no';
  }
  for (const length of [3, 2, 1]) {
    const checked = CHECKED.get(values.slice(0, length).join(' '));
    if (checked) return checkArguments(checked, values.slice(length));
  }
  return 'no';
}

function checkArguments(checked: Checked, values: readonly string[]): ReadOnly {
  const [safe, unsafe] = [checked.safe, checked.unsafe ?? ''].map((list) => list.split(/\s+/)) as [string[], string[]];
  const operands: string[] = [];
  let status: ReadOnly = 'yes';
  for (let index = 0; index < values.length; index++) {
    const value = values[index] as string;
    if (value === '--') break;

    const option = value.replace(/=.*/s, '');
    if (!/^-./.test(value)) operands.push(value);
    else if (safe.includes(value)) continue;
    else if (safe.includes(`${option}=`)) {
      if (option === value && ++index === values.length) return 'no';
    } else if (/^-\d+$/.test(value)) status = safe.includes('-#') ? status : 'no';
    else if (!value.startsWith('--') && safe.includes(`${value.slice(0, 2)}=`)) {
      if (!(checked.gluedNumbers && /^-.\d+$/.test(value))) return 'no';
    } else {
      const flags = value.startsWith('--') ? [option] : [...option.slice(1)].map((letter) => `-${letter}`);
      if (flags.some((flag) => unsafe.includes(flag) || safe.includes(`${flag}=`))) return 'no';
      if (option !== value && flags.every((flag) => safe.includes(flag))) return 'no';
      if (status === 'yes' && !flags.every((flag) => safe.includes(flag))) status = 'perhaps';
    }
  }
  const lists = values.some((value) => checked.listsWith?.split(' ').includes(value));
  return lists || operands.every((operand) => checked.operands?.test(operand) ?? true) ? status : 'no';
}

/** Prints numbered lines, or makes one substitution in its input. */
export function isReadOnlySed(values: readonly string[]): boolean {
  const [options, [script = '', ...files]] = sedArguments(values);
  if (files.length === 0 && isSubstitutingSed(values)) return true;
  const printsLines = script.split(';').every((command) => /^(\d+(,\d+)?)?p$/.test(command.trim()));
  return (
    printsLines && options.length > 0 && options.every((option) => /^(-[Erz]*n[Erz]*|-[Erz]|--quiet)$/.test(option))
  );
}

/** Whether a mode that accepts edits runs it. A path such as `web/a` or `deploy/a` seems to be read as sed's `w` or `y`. */
export function isAcceptedSed(values: readonly string[]): boolean {
  const [, [, ...files]] = sedArguments(values);
  if (values.includes('-i') && files.some((file) => /^w|y\//.test(file))) return false;
  return isSubstitutingSed(values.filter((value) => value !== '-i'));
}

function isSubstitutingSed(values: readonly string[]): boolean {
  const [options, [script = '']] = sedArguments(values);
  const substitutes = /^s\/[^/;]*\/[^/;]*\/[gpiImM\d]*$/.test(script.replace(/\\./gs, '_'));
  return substitutes && options.every((option) => ['-E', '-r'].includes(option));
}

function sedArguments(values: readonly string[]): [string[], string[]] {
  return [values.filter((value) => value.startsWith('-')), values.filter((value) => !value.startsWith('-'))];
}
