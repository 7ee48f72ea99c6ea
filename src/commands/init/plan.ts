// Gathers the repository's facts, and turns them into the policy.

import { AGENTS } from '../../agents/index.ts';
import { type History, readHistory } from '../../facts/history.ts';
import type { PathEntry, Policy } from '../../model/policy.ts';
import type { McpServer } from '../../model/settings.ts';
import { baseline } from '../../policy/baseline.ts';
import { coverageScope } from '../../policy/by-coverage.ts';
import { withTask } from '../../policy/by-task.ts';
import { planCommands } from '../../policy/commands/index.ts';
import { mcpGates } from '../../policy/mcp-gates.ts';
import { applyPins } from '../../policy/pins.ts';
import { type Standing, standingsOf } from '../../policy/standing.ts';
import type { Config } from '../../project/config.ts';
import { teamConfig } from '../../project/config.ts';
import type { Lock } from '../../project/lock.ts';
import { type CoverageFacts, coverageFacts } from './coverage.ts';
import { configOf } from './flags.ts';
import { guidanceGuards } from './guidance.ts';
import { onTopOf, teamHolds } from './local.ts';
import { configuredServers } from './mcp.ts';
import { planBuilds } from './outputs.ts';
import type { Request } from './request.ts';
import { planTask, type Task } from './task.ts';
import { heldByPeople } from './written-by-people.ts';

export const STUDIED_COMMITS = 3000;

export interface Plan {
  readonly config: Config;
  readonly policy: Policy;
  readonly facts: CoverageFacts;
  /** Undefined without coverage. */
  readonly standings: readonly Standing[] | undefined;
  readonly task: Task | undefined;
  readonly servers: readonly McpServer[];
}

/** One person's figures, or else the team's. */
function lockedFacts({ store, lock, teamLock }: Request, own: Config): Lock {
  if (!store.isLocal || !teamLock) return lock;
  return { ...lock, reports: teamLock.reports, coverage: (own.byCoverage && lock.coverage) || teamLock.coverage };
}

export async function plan(request: Request): Promise<Plan> {
  const { workspace, store, draft, agents, options, warnings } = request;
  const { snapshot, context } = workspace;
  const own = configOf(store, draft);
  const config = store.isLocal ? onTopOf(await teamConfig(snapshot, AGENTS), own) : own;
  const facts = await coverageFacts(request, config, lockedFacts(request, own));
  warnings.push(...facts.warnings);

  options.onProgress?.('Studying the repository');
  const hooks = await Promise.all(
    agents.map(async (agent) => agent.hooks(await agent.read(snapshot, context, ['project']))),
  );
  const servers = await configuredServers(request);
  const tools = mcpGates(servers, config.gates);
  const base = [
    ...(await baseline(snapshot, AGENTS, facts.reportPlaces, hooks.flat())),
    ...guidanceGuards(request, tools),
  ];
  const { entries: pinned, warnings: pinWarnings } = applyPins(base, config, snapshot, AGENTS);
  warnings.push(...pinWarnings);
  // What the team's pins allow is no part of one person's task.
  const isAllow = ({ verdict }: PathEntry): boolean => verdict === 'allow';
  const fixed = store.isLocal
    ? [
        ...pinned.filter((entry) => !isAllow(entry)),
        ...(await teamHolds(request)),
        ...applyPins(base, own, snapshot, AGENTS).entries.filter(isAllow),
      ]
    : pinned;

  let studied: Promise<History> | undefined;
  const history = (): Promise<History> => {
    studied ??= readHistory(snapshot.root, STUDIED_COMMITS);
    return studied;
  };
  const task = await planTask({ snapshot, config, draft, history, warnings }, fixed, options);
  const paths = [...fixed, ...(task?.guards ?? [])];
  const standings = facts.figures && (await standingsOf(snapshot, paths, facts.figures, facts.thresholds));
  const { commands, warnings: commandWarnings } = await planCommands(snapshot, config, await heldByPeople(request));
  warnings.push(...commandWarnings);
  const whole: Policy = {
    paths,
    scope: standings && coverageScope(standings),
    tools,
    commands: commands.filter(({ verdict, reason }) => config.cap || verdict !== 'allow' || reason.origin !== 'cap'),
    isScoped: standings !== undefined || task !== undefined,
    isUnattended: config.unattended ?? false,
    isSandboxed: config.sandbox ?? false,
    isGitOpen: config.openGit ?? false,
    builds: await planBuilds(snapshot),
    ignored: await snapshot.ignored(),
  };
  return {
    config,
    policy: task ? withTask(whole, task.entries, snapshot.files) : whole,
    facts,
    standings,
    task,
    servers,
  };
}
