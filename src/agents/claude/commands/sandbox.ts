import type { SimpleCommand } from '../../../shell/split.ts';
import type { Piece, ShellWord } from '../../../shell/word.ts';
import type { Session } from '../session.ts';
import { settingList, settingValue } from '../settings.ts';
import { isEvaluator, programOf } from './file-use.ts';
import { type CommandLine, hasQuoteAfterBrace, outsideQuotes } from './line.ts';
import { commandPattern, matchesCommand } from './pattern.ts';
import { FIND_ACTION } from './read-only.ts';
import { HARMLESS_WRAPPERS, hasOnlyHarmlessAssignments, layersThrough } from './rules.ts';
import { HARMLESS_VARIABLES, STEERING_VARIABLE } from './variables.ts';

/** Whether the line needs no rule because it will run inside the sandbox. Auto mode makes no such exception. */
export function isAllowedBySandbox({ settings, mode }: Session, line: CommandLine): boolean {
  const isOn = (key: string): boolean => settingValue(settings, ['sandbox', key]) === true;
  if (mode === 'auto' || !isOn('enabled') || !isOn('autoAllowBashIfSandboxed')) return false;
  const commands = line.parts.filter(({ words }) => words.length > 0);
  if (hasUnclearSyntax(line) || line.parts.some(isUnclear)) return false;
  const excluded = settingList(settings, ['sandbox', 'excludedCommands']).map(commandPattern);
  return !commands.every((command) =>
    layersThrough(command.words, (wrapper) => HARMLESS_WRAPPERS.has(wrapper))
      .map((words) => words.map(({ text }) => text).join(' '))
      .some((text) => excluded.some((pattern) => matchesCommand(pattern, text))),
  );
}

function hasUnclearSyntax({ text, parts, script: { constructs, error } }: CommandLine): boolean {
  if (error || constructs.has('group') || constructs.has('case')) return true;
  if (constructs.has('subshell') && /\([^()]*;/.test(outsideQuotes(text))) return true;
  const computesVariable =
    constructs.has('for') || parts.some(({ assignments }) => assignments.some(({ value }) => !value.literal));
  return computesVariable && parts.some(({ words }) => words.some((word) => hasPiece(word, 'variable')));
}

function hasPiece({ pieces }: ShellWord, wanted: Piece['kind']): boolean {
  return pieces.some(({ kind }) => kind === wanted);
}

/** A command that auto-allow passes over, so that it needs a rule as it would with no sandbox. */
function isUnclear(command: SimpleCommand): boolean {
  const { words, assignments } = command;
  const [program] = words;
  if (!program) return assignments.some(({ name }) => STEERING_VARIABLE.test(name));
  if (!program.literal && hasPiece(program, 'variable')) return true;
  if (programOf(command) === 'find' && words.some((word) => FIND_ACTION.test(word.value) || hasPiece(word, 'glob')))
    return true;
  return isEvaluator(command) || changesEnvironment(command) || hasQuoteAfterBrace(command);
}

function changesEnvironment(command: SimpleCommand): boolean {
  const [program = '', ...rest] = command.words.map(({ value }) => value);
  const names = ['env', 'export'].includes(program) ? rest.flatMap((value) => /^(\w+)=/.exec(value)?.[1] ?? []) : [];
  return !hasOnlyHarmlessAssignments(command) || names.some((name) => !HARMLESS_VARIABLES.has(name));
}
