// Finds every command that a line plainly runs: behind wrappers, in `sh -c`, `eval` and `find -exec`, with the variables
// that the line itself sets filled in and each `cd` followed.
import { launchedBy, programOf } from '../facts/tasks/classify.ts';
import { type ShellScript, type SimpleCommand, splitShell } from '../shell/split.ts';
import { GLOB, type Piece, type ShellWord, UNKNOWN } from '../shell/word.ts';
import { isShellOperand, wrappedAt } from '../shell/wrappers.ts';
import { PermsError } from '../util/errors.ts';
import { LIMITS } from '../util/limits.ts';
import { isAbsolute, resolvePath } from '../util/paths.ts';

export interface RunCommand {
  /** `UNKNOWN` stands for what is known only when it runs, and `GLOB` precedes a wildcard. */
  readonly argv: readonly string[];
  /** Absolute. Undefined where it is unknown, or in a container. */
  readonly folder: string | undefined;
  readonly redirects: readonly { readonly kind: 'read' | 'write' | 'text'; readonly target: string }[];
  /** It is a shell whose commands are in the list too, so it hides nothing. */
  readonly isSeenThrough?: boolean;
}

export interface Start {
  readonly folder?: string | undefined;
  readonly variables?: Readonly<Record<string, string>>;
  /** The team's own, such as `rtk`. */
  readonly wrappers?: readonly string[] | undefined;
}

const SHELL = /^(ba|z|da|k|a|fi)?sh$/;
const TAKES_SHELL_TEXT = /^(su|npx|flock|script)$/;
/** A brace or a loop's variable with more values counts as unknown. */
const MOST_VALUES = 200;
const MOST_COMMANDS = 5000;
const LONGEST_VALUE = 4096;

type Variables = Map<string, readonly string[]>;

function valuesOfPiece({ kind, value }: Piece, variables: Variables): readonly string[] {
  if (kind === 'text') return [value];
  if (kind === 'glob') return [GLOB + value];
  if (kind === 'braces' && /^\{[^{}]*,[^{}]*\}$/.test(value)) return value.slice(1, -1).split(',');
  const name = { home: 'HOME', variable: value, substitution: value }[kind as string];
  return variables.get(name === '$(pwd)' ? 'PWD' : (name ?? '')) ?? [UNKNOWN];
}

function valuesOf({ pieces, text }: ShellWord, variables: Variables): readonly string[] {
  let values: readonly string[] = [''];
  for (const piece of pieces) {
    const more = valuesOfPiece(piece, variables);
    values = values.flatMap((start) =>
      values.length * more.length > MOST_VALUES ? start + UNKNOWN : more.map((end) => start + end),
    );
  }
  // The shell splits a variable that has no quotes into words.
  return /^\$\{?\w+\}?$/.test(text) ? values.flatMap((value) => value.match(/\S+/g) ?? []) : values;
}

/** The shell text that a command is given to run, if any. `input` is its standard input, where the line spells it out. */
function shellTextOf(argv: readonly string[], input: string | undefined): string | undefined {
  const [program, args] = [programOf(argv[0]), argv.slice(1)];
  // `watch 'git push'` and `env -S 'git push'` leave the whole command in one word.
  if (/\s/.test(argv[0] ?? '') && !isAbsolute(argv[0] ?? '')) return argv.join(' ');
  if (program === 'eval') return args.join(' ');
  if (TAKES_SHELL_TEXT.test(program)) return args.find((_, index) => args[index - 1] === '-c');
  if (!SHELL.test(program)) return undefined;
  const operand = args.findIndex((_, index) => isShellOperand(args, index));
  if (operand < 0) return input;
  return args.slice(0, operand).some((word) => /^-[a-z]*c[a-z]*$/.test(word)) ? args[operand] : undefined;
}

function findActions(argv: readonly string[]): string[][] {
  if (programOf(argv[0]) !== 'find') return [];
  const actions: string[][] = [];
  let action: string[] | undefined;
  for (const word of argv) {
    if (action && (word === ';' || word === '+')) action = undefined;
    else if (action) action.push(word.replaceAll('{}', UNKNOWN));
    else if (/^-(exec|ok)(dir)?$/.test(word)) {
      action = [];
      actions.push(action);
    }
  }
  return actions;
}

class Walker {
  readonly commands: RunCommand[] = [];
  isUnreadable = false;
  private readonly wrappers: readonly string[][];

  constructor(wrappers: readonly string[]) {
    this.wrappers = wrappers.map((each) => each.trim().split(/\s+/));
  }

  walk(text: string, start: string | undefined, inherited: Variables, depth: number): void {
    const script = splitShell(text);
    this.isUnreadable ||= script.error !== undefined;
    const variables = new Map(inherited);
    const expand = (word: ShellWord): readonly string[] => valuesOf(word, variables);
    const set = (name: string, values: readonly string[]): unknown =>
      variables.set(
        name,
        values.length > MOST_VALUES || values.some(({ length }) => length > LONGEST_VALUE) ? [UNKNOWN] : values,
      );
    // Two loops may use one name, and a command does not say which it is in.
    for (const { name, words } of script.loops) set(name, variables.has(name) ? [UNKNOWN] : words.flatMap(expand));
    const piped = pipedTexts(script, expand);
    // The folder at each depth of subshells.
    const folders = [start];
    for (const command of script.commands) {
      const level = command.within.filter((each) => each === 'subshell' || each === 'substitution').length;
      folders.splice(level + 1);
      while (folders.length <= level) folders.push(folders.at(-1));
      const folder = folders[level];
      variables.set('PWD', [folder ?? UNKNOWN]);
      const argv = command.words.flatMap(expand);
      const redirects = command.redirects.flatMap(({ kind, target }) =>
        kind === 'descriptor' ? [] : expand(target).map((value) => ({ kind, target: value })),
      );
      if (argv.length === 0) for (const { name, value } of command.assignments) set(name, expand(value));
      if (/^(export|local|readonly|declare)$/.test(argv[0] ?? ''))
        for (const word of argv.filter((each) => each.includes('=')))
          set(word.slice(0, word.indexOf('=')), [word.slice(word.indexOf('=') + 1)]);
      if (/^(cd|pushd|popd)$/.test(argv[0] ?? '')) folders[level] = folderAfter(argv, folder, variables);
      const input = redirects.find(({ kind }) => kind === 'text')?.target ?? piped.get(command);
      this.add({ argv, folder, redirects }, input, variables, depth);
    }
  }

  private add(command: RunCommand, input: string | undefined, variables: Variables, depth: number): void {
    if (depth > LIMITS.nesting || this.commands.length > MOST_COMMANDS)
      throw new PermsError('the command line runs too many commands to follow', 'Split it into shorter parts.');
    const { argv, folder } = command;
    const text = shellTextOf(argv, input);
    this.commands.push({ ...command, isSeenThrough: text !== undefined && !text.trimStart().startsWith(UNKNOWN) });
    if (text !== undefined) this.walk(text.replaceAll(GLOB, ''), folder, variables, depth + 1);
    const wrapper = this.wrappers.find((words) => words.every((word, index) => argv[index] === word));
    const inner = wrapper ? argv.slice(wrapper.length) : launchedBy(argv)[1];
    // A launcher such as `docker exec` or `pnpm -C web exec` may run it anywhere.
    const isInPlace = wrapper || (wrappedAt(argv) !== undefined && !argv.some((word) => /^(-C|--chdir)/.test(word)));
    if (inner?.length)
      this.add({ argv: inner, folder: isInPlace ? folder : undefined, redirects: [] }, input, variables, depth + 1);
    for (const action of findActions(argv))
      this.add({ argv: action, folder, redirects: [] }, undefined, variables, depth + 1);
  }
}

/** What `echo` or a here-document sends to the next stage of a pipeline, as in `echo 'git push' | sh`. */
function pipedTexts(
  { pipelines }: ShellScript,
  expand: (word: ShellWord) => readonly string[],
): Map<SimpleCommand, string> {
  const texts = new Map<SimpleCommand, string>();
  for (const stages of pipelines) {
    for (const [index, stage] of stages.slice(1).entries()) {
      const { words, redirects } = stages[index] as SimpleCommand;
      const sent = /^(echo|printf)$/.test(words[0]?.value ?? '')
        ? words.slice(1)
        : redirects.flatMap(({ kind, target }) => (kind === 'text' && words[0]?.value === 'cat' ? target : []));
      if (sent.length > 0) texts.set(stage, sent.flatMap(expand).join(' '));
    }
  }
  return texts;
}

function folderAfter(
  [program, ...args]: readonly string[],
  folder: string | undefined,
  variables: Variables,
): string | undefined {
  const [target = variables.get('HOME')?.[0], other] = args.filter((word) => !/^-[-LP]$/.test(word));
  if (program === 'popd' || other || !target || target === '-' || target.includes(UNKNOWN) || target.includes(GLOB))
    return undefined;
  return isAbsolute(target) || folder !== undefined ? resolvePath(folder ?? '', target) : undefined;
}

/** With `isUnreadable`, the list has as much as could be read. */
export function commandsRunBy(
  line: string,
  { folder, variables = {}, wrappers = [] }: Start = {},
): { commands: RunCommand[]; isUnreadable: boolean } {
  const walker = new Walker(wrappers);
  try {
    walker.walk(line, folder, new Map(Object.entries(variables).map(([name, value]) => [name, [value]])), 0);
  } catch (error) {
    // The parser recurses, so deep nesting can overflow the stack before any limit is checked.
    if (!(error instanceof PermsError || error instanceof RangeError)) throw error;
    walker.isUnreadable = true;
  }
  return { commands: walker.commands, isUnreadable: walker.isUnreadable };
}
