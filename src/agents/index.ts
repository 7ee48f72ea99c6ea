// The only list of agents. To add one, give it a folder here and a place in `AGENTS`.

import type { Agent } from '../model/agent.ts';
import type { AgentId } from '../model/settings.ts';
import type { Snapshot } from '../model/snapshot.ts';
import { PermsError } from '../util/errors.ts';
import { isInside } from '../util/paths.ts';
import { listed } from '../util/words.ts';
import { claude } from './claude/index.ts';
import { codex } from './codex/index.ts';

/** The first is the default, for a repository that has no agent's folder. */
export const AGENTS: readonly Agent[] = [claude, codex];

export type AgentChoice = AgentId | 'all';

/** Such as "Claude Code". */
export function titleOf(id: AgentId): string {
  return AGENTS.find((agent) => agent.id === id)?.title ?? id;
}

/** Whether a path is among the team's settings at the root, for any agent or for `perms` itself. */
export function isSettingsPath(path: string): boolean {
  const places = AGENTS.flatMap(({ manifest }) => [manifest.settingsFile, ...(manifest.otherSettings ?? [])]);
  return path.startsWith('.perms/') || places.some((place) => isInside(place, path));
}

/** The agent that a test with a `mode` is for: the one that it names if that has modes, or else the first that has. */
export function agentWithModes(named: AgentId | undefined): Agent | undefined {
  const withModes = AGENTS.filter(({ modes }) => modes);
  return withModes.find(({ id }) => id === named) ?? withModes[0];
}

/** With no choice: the agents whose folders the repository has, or else the default. */
export function chooseAgents(choice: AgentChoice | undefined, snapshot: Snapshot): readonly Agent[] {
  if (choice) {
    const chosen = AGENTS.filter(({ id }) => choice === 'all' || choice === id);
    if (chosen.length === 0)
      throw new PermsError(
        `unknown agent "${choice}"`,
        `choose ${listed([...AGENTS.map(({ id }) => id), 'all'], 'or')}`,
      );
    return chosen;
  }
  const present = AGENTS.filter(({ manifest }) => snapshot.kindOf(`${snapshot.root}/${manifest.folder}`) === 'folder');
  return present.length > 0 ? present : AGENTS.slice(0, 1);
}
