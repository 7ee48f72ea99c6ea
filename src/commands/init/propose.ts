// What `init` would write, worked out in memory. `init` writes it, and `init --check` holds the files against it.
import { AGENTS } from '../../agents/index.ts';
import { DEFAULTS } from '../../project/config.ts';
import { type Merged, mergeEntries } from '../../project/merge.ts';
import { type Generated, generate, lockOf } from './generate.ts';
import { mergeIgnoreBlock, placeholderLines } from './placeholders.ts';
import { type Plan, plan } from './plan.ts';
import type { Request } from './request.ts';

export interface Proposal extends Plan {
  readonly budget: number;
  readonly generated: readonly Generated[];
  /** Also for the agents that the config has dropped, whose entries go. */
  readonly merged: readonly Merged[];
  /** The gitignore lines for a sandbox's placeholders. */
  readonly placeholders: readonly string[];
}

export async function propose(request: Request): Promise<Proposal> {
  const { workspace, agents, lock } = request;
  const planned = await plan(request);
  const budget = planned.config.maxRules ?? DEFAULTS.maxRules;
  const generated: Generated[] = [];
  for (const agent of agents) generated.push(await generate(agent, request, planned.policy, budget));
  const dropped = AGENTS.filter((agent) => !agents.includes(agent));
  const merged = [
    ...generated.map((each) => each.merged),
    ...(await Promise.all(dropped.map(({ id }) => mergeEntries(workspace.snapshot, lockOf(id, lock), [])))),
  ];
  const placeholders = await placeholderLines(request, planned.policy, merged);
  if (!request.store.isLocal) merged.push(await mergeIgnoreBlock(request, placeholders));
  return { ...planned, budget, generated, merged, placeholders };
}
