// `perms explain`: each agent's decision on a call, the rule behind it, and how to lift that rule.

import { AGENTS, chooseAgents } from '../../agents/index.ts';
import { withoutSecrets } from '../../catalog/credentials.ts';
import type { ExplainOptions, ExplainResult, Explanation } from '../../model/api.d.ts';
import type { Need } from '../../model/builds.ts';
import { type Call, callToJson, isPathKind } from '../../model/call.ts';
import { type Entry, entryOfRule, ruleJson } from '../../model/entry.ts';
import { Session } from '../../model/session.ts';
import { SCOPES } from '../../model/settings.ts';
import type { Verdict } from '../../model/verdict.ts';
import { patternMatcher } from '../../patterns/path-pattern.ts';
import { alwaysDenied } from '../../policy/guards.ts';
import { pinLine } from '../../project/config.ts';
import type { Lock } from '../../project/lock.ts';
import { readLocks } from '../../project/store.ts';
import { filesIn } from '../../repo/listing.ts';
import { isAbsolute, relativeInside } from '../../util/paths.ts';
import { callOf, requireStart } from '../shared/decisions.ts';
import { openWorkspace, userPath, type Workspace } from '../shared/workspace.ts';

const ALWAYS_DENIED_MATCHERS = alwaysDenied(AGENTS).map(({ pattern }) => patternMatcher(pattern));

/** The config text that would lift a generated rule, or `permanent` where no config can. */
type Lift = Pick<Explanation, 'lift' | 'permanent'>;

function pathLift(entry: Entry | undefined, { kind, target }: Call, verdict: Verdict): Lift {
  if (entry?.kind !== 'rule' || verdict === 'allow' || !isPathKind(kind)) return {};
  const pattern = entry.edit ?? entry.read;
  const isPermanent =
    alwaysDenied(AGENTS).some((each) => each.pattern === pattern) ||
    (kind !== 'read' && ALWAYS_DENIED_MATCHERS.some((matches) => matches(target)));
  if (isPermanent) return { permanent: true };
  if (pattern === undefined || entry.origin === 'pin') return {};
  return { lift: pinLine(entry.read ? 'read' : 'edit', [isAbsolute(target) ? pattern : target], 'allow') };
}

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
  return commandNeeds(snapshot, line, relativeInside(snapshot.root, cwd) ?? '');
}

async function explainCall(
  workspace: Workspace,
  session: Session,
  lock: Lock | undefined,
  call: Call,
): Promise<Omit<Explanation, 'index' | 'call'>> {
  const { agent, settings, context } = session;
  const entries = lock?.entries ?? [];
  const decision = session.decide(call);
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
    rule: rule ? ruleJson(rule, entries) : null,
    beaten: beaten.map((each) => ruleJson(each, entries)),
    ...pathLift(entry, call, verdict),
    ...(await gateLift(workspace, entry, call)),
    coverage: counts && { covered: counts[0], total: counts[1] },
    script: script && { verdict: script.verdict, certain: script.certain, reason: script.reason },
    files: files.length > 0 ? { allow: amount('allow'), ask: amount('ask'), deny: amount('deny') } : undefined,
    stops: stops?.length ? stops : undefined,
  };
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
    const session = await Session.open(agent, snapshot, context, SCOPES);
    requireStart(session);
    notes.push(...session.caveats());
    for (const [index, given] of calls.entries()) {
      if (index % 100 === 0) options.onProgress?.(`Judging call ${index + 1} of ${calls.length} for ${agent.title}`);
      const call = isPathKind(given.kind) ? { ...given, target: userPath(workspace, given.target) } : given;
      results.push({ index, call: callToJson(given), ...(await explainCall(workspace, session, lock, call)) });
    }
  }
  return withoutSecrets({ version: 1, results, notes });
}
