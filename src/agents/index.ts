import type { Agent } from '../model/agent.ts';
import type { AgentId } from '../model/settings.ts';
import type { Snapshot } from '../model/snapshot.ts';
import { PermsError } from '../util/errors.ts';
import { claude } from './claude/index.ts';
import { codex } from './codex/index.ts';

export const AGENTS: readonly Agent[] = [claude, codex];

export type AgentChoice = AgentId | 'all';

/** Such as "Claude Code". */
export function titleOf(id: AgentId): string {
  return AGENTS.find((agent) => agent.id === id)?.title ?? id;
}

/** With no choice: the agents whose folders the repository has, or else Claude Code. */
export function chooseAgents(choice: AgentChoice | undefined, snapshot: Snapshot): readonly Agent[] {
  if (choice) {
    const chosen = AGENTS.filter(({ id }) => choice === 'all' || choice === id);
    if (chosen.length === 0) throw new PermsError(`unknown agent "${choice}"`, 'choose claude, codex or all');
    return chosen;
  }
  const present = AGENTS.filter(({ manifest }) => snapshot.kindOf(`${snapshot.root}/${manifest.folder}`) === 'folder');
  return present.length > 0 ? present : [claude];
}
