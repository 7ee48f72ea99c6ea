import { AGENTS, type AgentChoice, chooseAgents } from '../../agents/index.ts';
import type { Agent } from '../../model/agent.ts';
import { agentOfFile } from '../../model/entry.ts';
import type { AgentId } from '../../model/settings.ts';
import type { Snapshot } from '../../model/snapshot.ts';
import type { Config } from '../../project/config.ts';
import type { Lock } from '../../project/lock.ts';

/** `--agent` adds an agent and never drops one, since that would take its denies away. Only the config drops one. */
export function agentsToServe(
  flag: AgentChoice | undefined,
  config: Config | undefined,
  lock: Lock,
  snapshot: Snapshot,
): readonly Agent[] {
  const known: readonly AgentId[] = config?.agents ?? lock.entries.flatMap(({ file }) => agentOfFile(file) ?? []);
  const added = flag || !config?.agents ? chooseAgents(flag, snapshot) : [];
  return AGENTS.filter((agent) => known.includes(agent.id) || added.includes(agent));
}
