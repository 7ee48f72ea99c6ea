import type { Agent, Loss } from '../../core/agent.ts';
import { agentOfFile, type Entry, identityOf, type RuleEntry, verdictOf } from '../../core/entry.ts';
import { PermsError } from '../../core/errors.ts';
import type { Policy } from '../../core/policy.ts';
import { type AgentId, locationOf } from '../../core/settings.ts';
import type { Verdict } from '../../core/verdict.ts';
import { sample } from '../../core/words.ts';
import { EMPTY_LOCK, type Lock } from '../../project/lock.ts';
import { type Merged, mergeEntries } from '../../project/merge.ts';
import { withChanges } from '../../repo/overlay.ts';
import { verifyGates } from './gates.ts';
import { guidance } from './guidance.ts';
import { outputFolders } from './outputs.ts';
import type { Request } from './plan.ts';
import { tamperingWarnings } from './tampering.ts';
import type { AgentSummary } from './types.ts';
import { type Decisions, decideEdits, defeats, teamReach, verify } from './verify.ts';

export interface Generated {
  readonly merged: Merged;
  readonly summary: AgentSummary;
  /** What the generated rules say on their own, and together with what people wrote. */
  readonly planned: Decisions;
  readonly actual: Decisions;
}

function rulesAmong(entries: readonly Entry[]): RuleEntry[] {
  return entries.filter((entry) => entry.kind === 'rule');
}

/** The part of a lock that is about one agent's files. */
export function lockOf(agent: AgentId, lock: Lock): Lock {
  return { ...lock, entries: lock.entries.filter(({ file }) => agentOfFile(file) === agent) };
}

/** Compiles the policy for one agent, merges it into that agent's files in memory, and checks the result. */
export async function generate(agent: Agent, request: Request, policy: Policy, budget: number): Promise<Generated> {
  const { snapshot, context } = request.workspace;
  const { isLocal } = request.store;
  const { warnings } = request;
  const lock = lockOf(agent.id, request.lock);
  const withoutOurs = withChanges(snapshot, (await mergeEntries(snapshot, lock, [], true)).texts);
  const kept = await agent.read(withoutOurs, context, ['project', 'local']);
  const { onProgress } = request.options;
  onProgress?.(`Choosing rules for ${agent.title}`);
  const compiled = agent.compile(policy, { tree: snapshot, context, kept, previous: lock.entries, isLocal }, budget);
  const { withheld = [], losses } = compiled;
  const entries = [...compiled.entries, ...(await guidance(agent, request, policy, compiled))];
  const sentence = ({ message, paths }: Loss): string =>
    paths.length > 0 ? `${message}: ${sample(paths)}.` : `${message}.`;
  warnings.push(...losses.filter(({ isGrave }) => isGrave).map((loss) => `${agent.title}: ${sentence(loss)}`));

  const merged = await mergeEntries(snapshot, lock, entries);
  const settings = await agent.read(withChanges(snapshot, merged.texts), context, ['project', 'local']);
  for (const file of settings.files.filter(({ path }) => merged.texts.has(path))) {
    const [fault] = file.faults;
    if (!fault) continue;
    // The place to name is the one in the file as it is now.
    const present = (await agent.read(snapshot, context, ['project', 'local'])).files.find(
      ({ path }) => path === file.path,
    );
    const shown = present?.faults.find(({ message }) => message === fault.message);
    throw new PermsError(
      `${present && shown ? locationOf({ file: present, range: shown.range }) : file.path}: ${fault.message}`,
      `${agent.title} does not load the file for that, so no rule in it would hold. Nothing was written; mend it and try again`,
    );
  }

  const blank = withChanges(snapshot, new Map([...entries, ...withheld].map(({ file }) => [file, undefined])));
  const alone = withChanges(blank, (await mergeEntries(blank, EMPTY_LOCK, [...withheld, ...entries])).texts);
  const generated = await agent.read(alone, context, [isLocal ? 'local' : 'project']);
  onProgress?.(`Checking every file against the rules for ${agent.title}`);
  const planned = decideEdits(agent, generated, snapshot.files, context);
  // Codex's rules hold only the spellings that it splits into plain words.
  if (agent.id === 'claude') verifyGates(agent, policy, generated, context);
  const overshot = verify(agent, policy, planned);
  if (overshot.length > 0)
    warnings.push(`${agent.title} cannot tell ${sample(overshot)} from a similar name, so the stricter verdict holds.`);
  const actual = kept.files.length > 0 ? decideEdits(agent, settings, snapshot.files, context) : planned;
  warnings.push(...(isLocal ? teamReach : defeats)(agent, planned, actual));

  const [owned, locked] = [merged.owned, lock.entries].map((all) => new Set(all.map(identityOf))) as [
    Set<string>,
    Set<string>,
  ];
  if (!lock.pending)
    warnings.push(
      ...tamperingWarnings(
        merged.missing.filter((entry) => owned.has(identityOf(entry))),
        kept.rules,
      ),
    );
  const decisions = [...actual.values()];
  const amount = (wanted: Verdict): number => decisions.filter(({ verdict }) => verdict === wanted).length;
  const summary: AgentSummary = {
    agent: agent.id,
    title: agent.title,
    files: { allow: amount('allow'), ask: amount('ask'), deny: amount('deny') },
    openWithoutPrompts: decisions.filter(
      ({ verdict, rule }) => verdict !== 'allow' && (rule?.verdict ?? 'allow') === 'allow',
    ).length,
    rules: rulesAmong(entries).map((entry) => ({
      text: entry.text,
      verdict: verdictOf(entry),
      origin: entry.origin,
      evidence: entry.evidence,
    })),
    losses: losses.map(({ message, paths }) => ({ message, paths })),
    outputFolders: await outputFolders(
      snapshot,
      (target) => agent.decide(settings, { kind: 'script', target }, context).verdict === 'allow',
    ),
    added: rulesAmong(merged.owned)
      .filter((entry) => !locked.has(identityOf(entry)))
      .map(({ text }) => text),
    removed: rulesAmong(lock.entries)
      .filter((entry) => !owned.has(identityOf(entry)))
      .map(({ text }) => text),
  };
  return { merged, summary, planned, actual };
}
