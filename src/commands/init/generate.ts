import type { Agent, Loss } from '../../model/agent.ts';
import { agentOfFile, type Entry, identityOf } from '../../model/entry.ts';
import type { Policy } from '../../model/policy.ts';
import { type AgentId, locationOf, type Settings } from '../../model/settings.ts';
import { EMPTY_LOCK, type Lock } from '../../project/lock.ts';
import { type Merged, mergeEntries } from '../../project/merge.ts';
import { withChanges } from '../../repo/overlay.ts';
import { PermsError } from '../../util/errors.ts';
import { sample } from '../../util/words.ts';
import type { Workspace } from '../shared/workspace.ts';
import { agentSummary } from './agent-summary.ts';
import { defeats, teamReach, withinPlan } from './defeats.ts';
import { guidance } from './guidance.ts';
import { hiddenBuildSettings } from './hidden-settings.ts';
import { outputFolders } from './outputs.ts';
import type { Request } from './request.ts';
import { tamperingWarnings } from './tampering.ts';
import type { AgentSummary } from './types.ts';
import { type Decisions, decideEdits, verifyEdits, verifyGates } from './verify.ts';
import { withoutGenerated } from './written-by-people.ts';

const REPOSITORY_SCOPES = ['project', 'local'] as const;

export interface Generated {
  readonly agent: Agent;
  /** What the policy calls for, whether or not a person wrote it first. */
  readonly wanted: readonly Entry[];
  readonly merged: Merged;
  readonly summary: AgentSummary;
  /** What the generated rules say on their own, and together with what people wrote. */
  readonly planned: Decisions;
  readonly actual: Decisions;
  readonly lossWarnings: readonly string[];
}

/** The part of a lock that is about one agent's files. */
export function lockOf(agent: AgentId, lock: Lock): Lock {
  return { ...lock, entries: lock.entries.filter(({ file }) => agentOfFile(file) === agent) };
}

function lossWarning({ title }: Agent, { message, paths }: Loss): string {
  return `${title}: ${message}${paths.length > 0 ? `: ${sample(paths)}` : ''}.`;
}

/** The settings as they will be. A file that the agent would not load is refused. */
async function readMerged(agent: Agent, { snapshot, context }: Workspace, { texts }: Merged): Promise<Settings> {
  const settings = await agent.read(withChanges(snapshot, texts), context, REPOSITORY_SCOPES);
  const file = settings.files.find(({ path, faults }) => texts.has(path) && faults.length > 0);
  const fault = file?.faults[0];
  if (!file || !fault) return settings;
  // The place to name is the one in the file as it is now.
  const present = (await agent.read(snapshot, context, REPOSITORY_SCOPES)).files.find(({ path }) => path === file.path);
  const shown = present?.faults.find(({ message }) => message === fault.message);
  throw new PermsError(
    `${present && shown ? locationOf({ file: present, range: shown.range }) : file.path}: ${fault.message}`,
    `${agent.title} does not load the file for that, so no rule in it would hold. Nothing was written; mend it and try again`,
  );
}

/** The settings that these entries would make with none of `theirs` beside them. */
async function readAlone(
  agent: Agent,
  { workspace, store }: Request,
  entries: readonly Entry[],
  theirs: Settings,
): Promise<Settings> {
  const paths = [...entries.map(({ file }) => file), ...theirs.files.map(({ path }) => path)];
  const blank = withChanges(workspace.snapshot, new Map(paths.map((path) => [path, undefined])));
  const alone = withChanges(blank, (await mergeEntries(blank, EMPTY_LOCK, entries)).texts);
  return agent.read(alone, workspace.context, [store.isLocal ? 'local' : 'project']);
}

/** Compiles the policy for one agent, merges it into that agent's files in memory, and checks the result. */
export async function generate(agent: Agent, request: Request, policy: Policy, budget: number): Promise<Generated> {
  const { workspace, store, options, warnings } = request;
  const { snapshot, context } = workspace;
  const { isLocal } = store;
  const lock = lockOf(agent.id, request.lock);
  const kept = await agent.read(await withoutGenerated(snapshot, lock), context, REPOSITORY_SCOPES);

  options.onProgress?.(`Choosing rules for ${agent.title}`);
  const compiled = agent.compile(policy, { tree: snapshot, context, kept, previous: lock.entries, isLocal }, budget);
  const { withheld = [] } = compiled;
  const entries = [...compiled.entries, ...(await guidance(agent, request, policy, compiled))];
  const merged = await mergeEntries(snapshot, lock, entries);
  const settings = await readMerged(agent, workspace, merged);
  const losses = [...compiled.losses, ...hiddenBuildSettings(agent, settings, snapshot.files, context)];
  const lossWarnings = losses.filter(({ isGrave }) => isGrave).map((loss) => lossWarning(agent, loss));
  warnings.push(...lossWarnings);

  options.onProgress?.(`Checking every file against the rules for ${agent.title}`);
  const alone = await readAlone(agent, request, [...withheld, ...entries], kept);
  const planned = decideEdits(agent, alone, snapshot.files, context);
  verifyGates(agent, policy, losses, alone, context);
  const overshot = verifyEdits(agent, policy, planned);
  if (overshot.length > 0)
    warnings.push(`${agent.title} cannot tell ${sample(overshot)} from a similar name, so the stricter verdict holds.`);
  const actual = kept.files.length > 0 ? decideEdits(agent, settings, snapshot.files, context) : planned;
  warnings.push(...(isLocal ? teamReach : defeats)(agent, planned, withinPlan(policy, planned, actual)));

  const owned = new Set(merged.owned.map(identityOf));
  const restored = lock.pending ? [] : merged.missing.filter((entry) => owned.has(identityOf(entry)));
  warnings.push(...tamperingWarnings(restored, kept.rules));

  const canWrite = (target: string): boolean =>
    agent.decide(settings, { kind: 'script', target }, context).verdict === 'allow';
  const shut = await outputFolders(snapshot, canWrite);
  const summary = agentSummary(
    agent,
    { ...compiled, losses },
    actual,
    { before: lock.entries, after: merged.owned },
    shut,
  );
  return { agent, wanted: entries, merged, summary, planned, actual, lossWarnings };
}
