import type { Session } from '../session.ts';
import { settingList, settingValue } from '../settings.ts';
import type { CommandLine } from './line.ts';
import { commandPattern, matchesCommand } from './pattern.ts';
import { hasOnlyHarmlessAssignments, spellingsOf } from './rules.ts';

/** Whether the line needs no rule because it will run inside the sandbox. */
export function isAllowedBySandbox({ settings }: Session, line: CommandLine): boolean {
  const isOn = (key: string): boolean => settingValue(settings, ['sandbox', key]) === true;
  if (!isOn('enabled') || !isOn('autoAllowBashIfSandboxed')) return false;
  const commands = line.parts.filter(({ words }) => words.length > 0);
  if (!commands.every(hasOnlyHarmlessAssignments)) return false;
  const excluded = settingList(settings, ['sandbox', 'excludedCommands']).map(commandPattern);
  return !commands.every((command) =>
    spellingsOf(command).some((text) => excluded.some((pattern) => matchesCommand(pattern, text))),
  );
}
