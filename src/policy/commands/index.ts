// The commands that need a person's yes, and the daily work that does not.
import { CATEGORIES, riskyCommands } from '../../catalog/risky-commands.ts';
import type { CommandEntry } from '../../model/policy.ts';
import type { Snapshot } from '../../model/snapshot.ts';
import type { Config } from '../../project/config.ts';
import { checkAllows, dailyAllows, type IsGatedByHand } from './allows.ts';
import { checksIn } from './checks.ts';
import { ownCommands } from './own.ts';
import { launchersOf } from './patterns.ts';
import { signsIn } from './signs.ts';
import { defaultTaskGates, followTasks, taskGates } from './tasks.ts';
import { behindWrappers, follower, overruledAllowWarnings, teamCommands } from './team.ts';
import { toolGates } from './tools.ts';

/** The gates come grouped by category, and the allows with the most useful first. `gatesEveryTool` ignores the signs. */
export async function planCommands(
  snapshot: Snapshot,
  { gates: settings = {}, commands: team = {} }: Config,
  isGatedByHand: IsGatedByHand,
  gatesEveryTool = false,
): Promise<{ commands: CommandEntry[]; warnings: string[] }> {
  const follow = follower(snapshot, team);
  const [signs, tasks] = await Promise.all([signsIn(snapshot), followTasks(snapshot, follow)]);
  const run = gatesEveryTool ? riskyCommands() : tasks.flatMap(({ hazards }) => hazards);
  const used = new Set(run.map(({ words }) => words[0] ?? ''));
  const rank = ({ category }: CommandEntry): number => (CATEGORIES as readonly unknown[]).indexOf(category);
  const gates = [
    ...taskGates(tasks, signs, settings),
    ...(await defaultTaskGates(follow, settings)),
    ...(await toolGates(follow, signs, used, settings)),
  ];
  const entries = [
    ...teamCommands(team),
    ...ownCommands(launchersOf('node', signs)),
    ...gates.sort((a, b) => rank(a) - rank(b)),
    ...dailyAllows(snapshot, signs, settings, isGatedByHand),
    ...(await checkAllows(checksIn(snapshot, tasks, signs), follow, settings, isGatedByHand)),
  ];
  return { commands: behindWrappers(entries, team), warnings: overruledAllowWarnings(entries) };
}
