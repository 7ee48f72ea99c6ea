import type { Agent } from '../core/agent.ts';
import { PermsError } from '../core/errors.ts';
import type { AgentId } from '../core/settings.ts';
import type { Snapshot } from '../core/snapshot.ts';
import { claude } from './claude/index.ts';
import { codex } from './codex/index.ts';

export const AGENTS: readonly Agent[] = [claude, codex];

export type AgentChoice = AgentId | 'all';

/** With no choice: the agents whose folders the repository has, or else Claude Code. */
export function chooseAgents(choice: AgentChoice | undefined, snapshot: Snapshot): readonly Agent[] {
  if (choice) {
    const chosen = AGENTS.filter(({ id }) => choice === 'all' || choice === id);
    if (chosen.length === 0) throw new PermsError(`unknown agent "${choice}"`, 'choose claude, codex or all');
    return chosen;
  }
  const present = AGENTS.filter(({ id }) => snapshot.kindOf(`${snapshot.root}/.${id}`) === 'folder');
  return present.length > 0 ? present : [claude];
}
