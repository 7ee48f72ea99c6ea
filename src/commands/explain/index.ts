// `perms explain`: each agent's decision on a call, the rule behind it, and how to lift that rule.

import { AGENTS, chooseAgents } from '../../agents/index.ts';
import { withHook } from '../../agents/shared/enforced.ts';
import { withoutSecrets } from '../../catalog/credentials.ts';
import type { Decision } from '../../model/agent.ts';
import type { ExplainOptions, ExplainResult, Explanation } from '../../model/api.d.ts';
import type { Need } from '../../model/builds.ts';
import { type Call, callToJson, isPathKind } from '../../model/call.ts';
import { type Entry, entryOfRule, ruleJson } from '../../model/entry.ts';
import { isOwnCommand } from '../../model/hook.ts';
import { Session } from '../../model/session.ts';
import { locationOf, SCOPES } from '../../model/settings.ts';
import type { Verdict } from '../../model/verdict.ts';
import type { Lock } from '../../project/lock.ts';
import { jobsFolder, readLocks } from '../../project/store.ts';
import { portablePath } from '../../repo/disk.ts';
import { filesIn } from '../../repo/listing.ts';
import { relativeInside } from '../../util/paths.ts';
import { callOf, requireStart } from '../shared/decisions.ts';
import { openWorkspace, userPath, type Workspace } from '../shared/workspace.ts';
import { type Lift, pathLift } from './lift.ts';

async function gateLift({ snapshot, cwd }: Workspace, entry: Entry | undefined, { kind, target }: Call): Promise<Lift> {
  if (entry?.origin !== 'gate' || kind !== 'bash') return {};
  const { categoriesOf, OWN_CATEGORY } = await import('../../policy/commands/hazards.ts');
  const categories = await categoriesOf(snapshot, target, relativeInside(snapshot.root, cwd) ?? '');
  if (categories.includes(OWN_CATEGORY)) return { permanent: true };
  const settings = categories.map((category) => `"${category}": "off"`);
  return settings.length > 0 ? { lift: `"gates": { ${settings.join(', ')} }` } : {};
}

async function needsOf({ snapshot, cwd }: Workspace, line: string): Promise<Need[]> {
  const { commandNeeds } = await import('../../facts/command-needs.ts');
  const folder = relativeInside(snapshot.root, cwd) ?? '';
  return commandNeeds(snapshot, line, folder, () => portablePath(jobsFolder(snapshot.root, AGENTS).location));
}

async function explainCall(
  workspace: Workspace,
  session: Session,
  lock: Lock | undefined,
  call: Call,
  decision: Decision,
): Promise<Omit<Explanation, 'index' | 'call'>> {
  const { agent, settings, context } = session;
  const entries = lock?.entries ?? [];
  const { verdict, certain, reason, rule, beaten = [], isClassified } = decision;
  const entry = rule && entryOfRule(rule, entries);
  const stops =
    call.kind === 'bash' && verdict === 'allow'
      ? agent.sandboxStops?.(settings, decision, await needsOf(workspace, call.target), context)
      : undefined;
  const isEdit = call.kind === 'edit' || call.kind === 'write';
  const script = isEdit ? session.decide({ ...call, kind: 'script' }) : undefined;
  const files = isPathKind(call.kind) ? filesIn(workspace.snapshot.files, call.target) : [];
  const verdicts = files.map((target) => session.decide({ ...call, target }).verdict);
  const amount = (wanted: Verdict): number => verdicts.filter((each) => each === wanted).length;
  const counts = isEdit ? lock?.coverage?.get(call.target) : undefined;
  return {
    agent: agent.id,
    verdict,
    certain,
    reason,
    classified: isClassified || undefined,
    byHook: decision.isByHook || undefined,
    rule: rule ? ruleJson(rule, entries) : null,
    beaten: beaten.map((each) => ruleJson(each, entries)),
    ...pathLift(entry, call, decision),
    ...(await gateLift(workspace, entry, call)),
    coverage: counts && { covered: counts[0], total: counts[1] },
    script: script && { verdict: script.verdict, certain: script.certain, reason: script.reason },
    files: files.length > 0 ? { allow: amount('allow'), ask: amount('ask'), deny: amount('deny') } : undefined,
    stops: stops?.length ? stops : undefined,
  };
}

/** What a hook answers is known only when it runs. */
function hookNotes({ agent, settings }: Session, calls: readonly Call[]): string[] {
  const names = calls.flatMap(({ kind, target }) =>
    kind === 'tool' ? target.replace(/\(.*/s, '') : (agent.manifest.hookTools?.[kind] ?? []),
  );
  const hook = agent.hooks?.(settings).find(({ event, command }) => {
    const match = /^(?:PreToolUse|PermissionRequest)(?:\((.*)\))?$/s.exec(event);
    if (!match || names.length === 0 || isOwnCommand(agent.id, command)) return false;
    // A matcher that is more than a list of names is not run here, and may match.
    return !/^[\w|]+$/.test(match[1] ?? '') || (match[1] ?? '').split('|').some((name) => names.includes(name));
  });
  return hook ? [`The hook at ${locationOf(hook)} may overrule what ${agent.title}'s rules say.`] : [];
}

export async function explain(options: ExplainOptions): Promise<ExplainResult> {
  const calls = options.calls.map(callOf);
  const workspace = await openWorkspace(options);
  const { snapshot } = workspace;
  const context = { ...workspace.context, cwd: workspace.cwd, mode: options.mode };
  const lock = await readLocks(snapshot, AGENTS);
  const results: Explanation[] = [];
  const notes: string[] = [];
  for (const agent of chooseAgents(options.agent, snapshot)) {
    const session = await withHook(await Session.open(agent, snapshot, context, SCOPES), snapshot);
    requireStart(session);
    const decisions: Decision[] = [];
    for (const [index, given] of calls.entries()) {
      if (index % 100 === 0) options.onProgress?.(`Judging call ${index + 1} of ${calls.length} for ${agent.title}`);
      const call = isPathKind(given.kind) ? { ...given, target: userPath(workspace, given.target) } : given;
      const decision = session.decide(call);
      decisions.push(decision);
      results.push({
        index,
        call: callToJson(given),
        ...(await explainCall(workspace, session, lock, call, decision)),
      });
    }
    notes.push(...session.caveats(decisions), ...hookNotes(session, calls));
  }
  return withoutSecrets({ version: 1, results, notes });
}
