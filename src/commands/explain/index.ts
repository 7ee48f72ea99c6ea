import { AGENTS, chooseAgents } from '../../agents/index.ts';
import type { Context, Decision } from '../../model/agent.ts';
import type { ExplainOptions, ExplainResult, Explanation } from '../../model/api.d.ts';
import type { Need } from '../../model/builds.ts';
import { type Call, callToJson, isPathKind } from '../../model/call.ts';
import { type Entry, entryOfRule } from '../../model/entry.ts';
import { SCOPES } from '../../model/settings.ts';
import type { Verdict } from '../../model/verdict.ts';
import { patternMatcher } from '../../patterns/path-pattern.ts';
import { alwaysDenied } from '../../policy/guards.ts';
import { pinLine } from '../../project/config.ts';
import { readLocks } from '../../project/store.ts';
import { filesIn } from '../../repo/listing.ts';
import { isAbsolute, relativeInside } from '../../util/paths.ts';
import { callOf, requireStart, ruleJson } from '../shared/decisions.ts';
import { withoutSecrets } from '../shared/mask.ts';
import { openWorkspace, userPath, type Workspace } from '../shared/workspace.ts';

const ALWAYS_DENIED_MATCHERS = alwaysDenied(AGENTS).map(({ pattern }) => patternMatcher(pattern));

function liftFor(
  entry: Entry | undefined,
  { kind, target }: Call,
  verdict: Verdict,
): Pick<Explanation, 'lift' | 'permanent'> {
  if (entry?.kind !== 'rule' || verdict === 'allow' || !isPathKind(kind)) return {};
  const pattern = entry.edit ?? entry.read;
  const isPermanent =
    alwaysDenied(AGENTS).some((each) => each.pattern === pattern) ||
    (kind !== 'read' && ALWAYS_DENIED_MATCHERS.some((matches) => matches(target)));
  if (isPermanent) return { permanent: true };
  if (pattern === undefined || entry.origin === 'pin') return {};
  return { lift: pinLine(entry.read ? 'read' : 'edit', [isAbsolute(target) ? pattern : target], 'allow') };
}

async function gateLift(
  { snapshot, cwd }: Workspace,
  entry: Entry | undefined,
  { kind, target }: Call,
): Promise<Pick<Explanation, 'lift' | 'permanent'>> {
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

export async function explain(options: ExplainOptions): Promise<ExplainResult> {
  const calls = options.calls.map(callOf);
  const workspace = await openWorkspace(options);
  const { snapshot } = workspace;
  const context: Context = { ...workspace.context, cwd: workspace.cwd, mode: options.mode };
  const lock = await readLocks(snapshot, AGENTS);
  const entries = lock?.entries ?? [];
  const results: Explanation[] = [];
  const notes: string[] = [];
  for (const agent of chooseAgents(options.agent, snapshot)) {
    const settings = await agent.read(snapshot, context, SCOPES);
    requireStart(agent, settings);
    notes.push(...(agent.caveats?.(settings, context) ?? []));
    const decide = (call: Call): Decision => agent.decide(settings, call, context);
    for (const [index, given] of calls.entries()) {
      if (index % 100 === 0) options.onProgress?.(`Judging call ${index + 1} of ${calls.length} for ${agent.title}`);
      const call = isPathKind(given.kind) ? { ...given, target: userPath(workspace, given.target) } : given;
      const decision = decide(call);
      const { verdict, certain, reason, rule, beaten = [], isClassified } = decision;
      const stops =
        call.kind === 'bash' && verdict === 'allow'
          ? agent.sandboxStops?.(settings, decision, await needsOf(workspace, call.target), context)
          : undefined;
      const isEdit = call.kind === 'edit' || call.kind === 'write';
      const script = isEdit ? decide({ ...call, kind: 'script' }) : undefined;
      const inside = isPathKind(call.kind)
        ? filesIn(snapshot.files, call.target).map((target) => decide({ ...call, target }).verdict)
        : [];
      const amount = (wanted: Verdict): number => inside.filter((each) => each === wanted).length;
      const counts = isEdit ? lock?.coverage?.get(call.target) : undefined;
      results.push({
        index,
        call: callToJson(given),
        agent: agent.id,
        verdict,
        certain,
        reason,
        classified: isClassified || undefined,
        rule: rule ? ruleJson(rule, entries) : null,
        beaten: beaten.map((each) => ruleJson(each, entries)),
        ...liftFor(rule && entryOfRule(rule, entries), call, verdict),
        ...(await gateLift(workspace, rule && entryOfRule(rule, entries), call)),
        coverage: counts && { covered: counts[0], total: counts[1] },
        script: script && { verdict: script.verdict, certain: script.certain, reason: script.reason },
        files: inside.length > 0 ? { allow: amount('allow'), ask: amount('ask'), deny: amount('deny') } : undefined,
        stops: stops?.length ? stops : undefined,
      });
    }
  }
  return withoutSecrets({ version: 1, results, notes });
}
