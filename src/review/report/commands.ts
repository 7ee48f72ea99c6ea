import { RISKY_COMMANDS } from '../../catalog/risky-commands.ts';
import { follow, listTasks } from '../../facts/tasks/index.ts';
import type { Snapshot } from '../../model/snapshot.ts';
import { ownCommands } from '../../policy/commands/own.ts';
import { commandLine } from '../../shell/word.ts';
import { uniqueBy } from '../../util/collections.ts';
import type { ReportCommand } from './types.ts';

type Listed = Omit<ReportCommand, 'rulings'>;

/** The repository's tasks, the risky commands that a rule decides, and `examples` of the other rules. */
export async function commandsToShow(
  snapshot: Snapshot,
  examples: readonly string[],
  hasRule: (line: string) => boolean,
): Promise<Listed[]> {
  const described = async (line: string, group: Listed['group']): Promise<Listed> => {
    const effects = new Set((await follow(snapshot, line)).risks.map(({ command }) => command.does));
    return { line, group, does: [...effects].join('; ') || undefined };
  };
  const commands: Listed[] = [];
  for (const [line] of (await listTasks(snapshot)).map(({ invocations }) => invocations)) {
    if (line) commands.push(await described(line, 'task'));
  }
  for (const { example, does } of RISKY_COMMANDS) {
    const line = commandLine(example);
    if (hasRule(line)) commands.push({ line, group: 'risky', does });
  }
  for (const { words, reason } of ownCommands([]).filter(({ verdict }) => verdict !== 'allow')) {
    const line = commandLine(words);
    if (hasRule(line)) commands.push({ line, group: 'risky', does: reason.evidence });
  }
  for (const line of examples) commands.push(await described(line, 'rule'));
  return uniqueBy(commands, ({ line }) => line);
}
