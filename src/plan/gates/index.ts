// The commands that need a person's yes, and the checks that do not.
import { groupBy } from '../../core/collections.ts';
import type { CommandEntry } from '../../core/policy.ts';
import type { Snapshot } from '../../core/snapshot.ts';
import { commandLine } from '../../shell/word.ts';
import { checkAllows } from './checks.ts';
import type { GateSettings } from './hazards.ts';
import { ownCommands } from './own.ts';
import { signsIn } from './signs.ts';
import { followTasks, taskGates } from './tasks.ts';
import { toolGates } from './tools.ts';

/** No two entries have the same words. `isHeld` tells the commands that people have gated themselves. */
export async function planCommands(
  snapshot: Snapshot,
  settings: GateSettings,
  isHeld: (line: string) => boolean,
): Promise<CommandEntry[]> {
  const [signs, tasks] = await Promise.all([signsIn(snapshot), followTasks(snapshot)]);
  const used = new Set(tasks.flatMap(({ hazards }) => hazards.map(({ words }) => words[0] ?? '')));
  const entries = [
    ...ownCommands(),
    ...taskGates(tasks, signs, settings),
    ...(await toolGates(snapshot, signs, used, settings)),
    ...(await checkAllows(snapshot, tasks, signs, settings, isHeld)),
  ];
  return [...groupBy(entries, ({ words }) => commandLine(words)).values()].map((same) => {
    const main = same.find(({ shape }) => shape) ?? (same[0] as CommandEntry);
    const denied = main.verdict === 'deny' ? undefined : same.find(({ verdict }) => verdict === 'deny');
    return denied ? { ...main, verdict: 'deny', category: denied.category, reason: denied.reason } : main;
  });
}
