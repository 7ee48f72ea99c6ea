import type { SimpleCommand } from '../../../shell/split.ts';
import type { Session } from '../session.ts';
import { settingList, settingValue } from '../settings.ts';
import { isEvaluator } from './file-use.ts';
import type { CommandLine } from './line.ts';
import { commandPattern, matchesCommand } from './pattern.ts';
import { HARMLESS_WRAPPERS, hasOnlyHarmlessAssignments, layersThrough } from './rules.ts';
import { HARMLESS_VARIABLES } from './variables.ts';

/** Whether the line needs no rule because it will run inside the sandbox. Auto mode makes no such exception. */
export function isAllowedBySandbox({ settings, mode }: Session, line: CommandLine): boolean {
  const isOn = (key: string): boolean => settingValue(settings, ['sandbox', key]) === true;
  if (mode === 'auto' || !isOn('enabled') || !isOn('autoAllowBashIfSandboxed')) return false;
  const commands = line.parts.filter(({ words }) => words.length > 0);
  if (commands.some((command) => isEvaluator(command) || changesEnvironment(command))) return false;
  const excluded = settingList(settings, ['sandbox', 'excludedCommands']).map(commandPattern);
  return !commands.every((command) =>
    layersThrough(command.words, (wrapper) => HARMLESS_WRAPPERS.has(wrapper))
      .map((words) => words.map(({ text }) => text).join(' '))
      .some((text) => excluded.some((pattern) => matchesCommand(pattern, text))),
  );
}

function changesEnvironment(command: SimpleCommand): boolean {
  const [program = '', ...rest] = command.words.map(({ value }) => value);
  const names = ['env', 'export'].includes(program) ? rest.flatMap((value) => /^(\w+)=/.exec(value)?.[1] ?? []) : [];
  return !hasOnlyHarmlessAssignments(command) || names.some((name) => !HARMLESS_VARIABLES.has(name));
}
