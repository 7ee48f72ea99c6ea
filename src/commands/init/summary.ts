// Describes the result of a run, for `--format json` and for the text.

import { AGENTS } from '../../agents/index.ts';
import { lossSentence } from '../../agents/shared/compile.ts';
import { type Generated, messagesOf } from '../../agents/shared/generate/index.ts';
import { CATEGORIES } from '../../catalog/risky-commands.ts';
import { closedOutputFolders } from '../../facts/build-outputs.ts';
import { coverageCommands } from '../../facts/coverage/stacks.ts';
import { backtest } from '../../facts/features/backtest.ts';
import { textOrEmpty } from '../../facts/file-kind.ts';
import { findGitHooks } from '../../facts/guard-places.ts';
import type { History } from '../../facts/history.ts';
import { changedSinceReport } from '../../facts/index.ts';
import { workspaceGlobs } from '../../facts/workspaces.ts';
import type { Loss } from '../../model/agent.ts';
import { type Entry, identityOf, isMode, type RuleEntry, verdictOf } from '../../model/entry.ts';
import type { CommandEntry, Policy, ToolEntry, Verdicts } from '../../model/policy.ts';
import { type EditDecisions, Session } from '../../model/session.ts';
import type { McpServer } from '../../model/settings.ts';
import type { Snapshot } from '../../model/snapshot.ts';
import type { FileToTest } from '../../policy/files-to-test.ts';
import type { GradedFile } from '../../policy/grades.ts';
import { editEntryFinder } from '../../policy/lookup.ts';
import type { Config } from '../../project/config.ts';
import { type LockedCoverage, lockFor } from '../../project/lock.ts';
import { commandLine } from '../../shell/word.ts';
import { sumOf } from '../../util/collections.ts';
import { parentOf, resolvePath } from '../../util/paths.ts';
import { count, listed, sample } from '../../util/words.ts';
import { replayHistory } from './history.ts';
import type { Proposal } from './index.ts';
import { loosened, type RepoState } from './loosened.ts';
import type { Run } from './run.ts';
import type { AgentResult, CoverageSummary, GatesSummary, InitResult, ServerSummary } from './types.ts';

function verdictsOf(decisions: EditDecisions): Verdicts {
  return { get: (path) => decisions.get(path)?.verdict };
}

function rulesAmong(entries: readonly Entry[]): RuleEntry[] {
  return entries.filter((entry) => entry.kind === 'rule');
}

function rulesMissingFrom(entries: readonly Entry[], others: readonly Entry[]): string[] {
  const known = new Set(others.map(identityOf));
  return rulesAmong(entries).flatMap((entry) =>
    known.has(identityOf(entry)) || entry.origin === 'hook' ? [] : entry.text,
  );
}

/** A grave loss is left out, since it is a warning. */
function gapOf(loss: Loss): string[] {
  const { isGrave, brief } = loss;
  if (isGrave || brief === false) return [];
  return [brief === undefined ? lossSentence(loss, 2) : `${brief}.`];
}

async function agentSummary(
  { snapshot, lock }: Run,
  { isScoped }: Policy,
  { session, wanted, losses, merged, actual }: Generated,
): Promise<AgentResult> {
  const { id, title } = session.agent;
  const before = lockFor(session.agent, lock).entries;
  const canWrite = (target: string): boolean => session.decide({ kind: 'script', target }).verdict === 'allow';
  const files = { allow: 0, ask: 0, deny: 0 };
  let openWithoutPrompts = 0;
  for (const { verdict, rule } of actual.values()) {
    files[verdict]++;
    if (verdict !== 'allow' && (rule?.verdict ?? 'allow') === 'allow') openWithoutPrompts++;
  }
  const mode = merged.owned.find(isMode);
  return {
    agent: id,
    title,
    files,
    openWithoutPrompts: session.agent.enforcedFile && isScoped ? 0 : openWithoutPrompts,
    mode: mode && String(mode.value),
    rules: rulesAmong(wanted)
      .filter(({ origin }) => origin !== 'hook')
      .map((entry) => ({
        text: entry.text,
        verdict: verdictOf(entry),
        origin: entry.origin,
        evidence: entry.evidence,
      })),
    losses: losses.map(({ message, paths }) => ({ message, paths })),
    gaps: losses.flatMap(gapOf),
    outputFolders: await closedOutputFolders(snapshot, canWrite),
    added: rulesMissingFrom(merged.owned, before),
    removed: rulesMissingFrom(before, merged.owned),
  };
}

function gatesSummary({ commands }: Policy, { gates = {} }: Config): GatesSummary {
  const lines = (isWanted: (entry: CommandEntry) => boolean): string[] => [
    ...new Set(commands.filter((entry) => !entry.isSpelling && isWanted(entry)).map(({ words }) => commandLine(words))),
  ];
  return {
    categories: CATEGORIES.map((category) => ({
      category,
      setting: gates[category] ?? 'ask',
      commands: lines((entry) => entry.category === category),
    })),
    checks: lines(({ reason }) => reason.origin === 'check'),
    daily: lines(({ reason }) => reason.origin === 'daily'),
  };
}

function serverSummaries(servers: readonly McpServer[], tools: readonly ToolEntry[]): ServerSummary[] {
  const gates = new Map(tools.map((tool) => [`${tool.file} ${tool.server}`, tool]));
  return servers.map(({ name, file }) => {
    const tool = gates.get(`${file} ${name}`);
    return { name, file, gate: tool?.verdict, category: tool?.category };
  });
}

/** What a script could do under the new settings, for an agent whose sandbox is optional. */
async function sandboxSummary(
  { context, teamLock, agents }: Run,
  { policy, generated }: Proposal,
  after: Snapshot,
): Promise<Pick<InitResult, 'sandbox' | 'sandboxGaps' | 'warnings'>> {
  const ours = generated.find(({ session }) => session.agent.manifest.sandboxKey);
  if (!ours) {
    const titles = AGENTS.filter(({ manifest }) => manifest.sandboxKey).map(({ title }) => title);
    const confined = agents.flatMap(({ title, manifest }) =>
      manifest.isConfined ? ` ${title}'s profile already holds its scripts.` : [],
    );
    return { warnings: policy.isSandboxed ? [`--sandbox is for ${listed(titles)}.${confined.join('')}`] : [] };
  }
  const { agent } = ours.session;
  const session = await Session.open(agent, after, context, ['project', 'local']);
  // With `--local`, the team's generated rules count as generated too.
  const texts = new Set(rulesAmong([...ours.merged.owned, ...(teamLock?.entries ?? [])]).map(({ text }) => text));
  const sandboxGaps = policy.isSandboxed
    ? agent.init?.sandboxGaps?.(await agent.read(after, context, ['user', 'project', 'local']), texts, ours.wanted)
    : undefined;
  const warnings = [...(sandboxGaps ?? [])];
  const state = agent.init?.sandboxState?.(session.settings);
  if (!state) return { sandboxGaps, warnings };

  const canWrite = (target: string): boolean => {
    const { verdict, certain } = session.decide({ kind: 'script', target });
    return verdict === 'allow' && certain;
  };
  const writable = [...ours.actual].flatMap(([path, { verdict, rule }]) => {
    if (verdict !== 'deny' || !rule) return [];
    const target = resolvePath(after.root, path);
    // The sandbox protects a link's target. The link itself can be replaced, unless its folder is protected.
    const isLink = after.realPath(target) !== target;
    return canWrite(target) || (isLink && canWrite(parentOf(target))) ? [path] : [];
  });
  if (policy.isSandboxed && writable.length > 0)
    warnings.push(`A sandboxed script can still write ${count(writable.length, 'denied file')}: ${sample(writable)}.`);
  return {
    sandbox: { autoAllow: state.autoAllow, writable, openToNewFiles: state.openToNewFiles },
    sandboxGaps,
    warnings,
  };
}

/** Suggests a coverage command only for a language that no report touches. In the others, files just lack tests. */
async function commandsForUnmeasured(
  snapshot: Snapshot,
  unmeasured: readonly string[],
  figures: LockedCoverage | undefined,
): Promise<string[]> {
  const extensionOf = (path: string): string => path.slice(path.lastIndexOf('.')).replace(/^\.[cm]?[jt]sx?$/, '.js');
  const areMany = ({ length }: readonly string[]): boolean => length > 0 && length >= 0.1 * (figures?.size ?? 0);
  if (!areMany(unmeasured)) return [];
  const measured = new Set([...(figures?.keys() ?? [])].map(extensionOf));
  const untouched = unmeasured.filter((path) => !measured.has(extensionOf(path)));
  return areMany(untouched) ? coverageCommands(snapshot, untouched) : [];
}

async function coverageSummary(
  proposal: Proposal,
  verdicts: Verdicts,
  toTest: readonly FileToTest[],
): Promise<CoverageSummary | undefined> {
  const { facts, gradedFiles, featureScope, figures, thresholds, budget } = proposal;
  if (!gradedFiles) return undefined;
  const isInScope = featureScope && editEntryFinder(featureScope.entries);
  const counts = ({ path, grade }: GradedFile): boolean =>
    !isInScope || grade === 'weak' || isInScope(path) !== undefined;
  const graded = (grade: GradedFile['grade']): GradedFile[] =>
    gradedFiles.filter((each) => each.grade === grade && each.isWritten && !each.fixed && counts(each));
  const asking = (files: readonly GradedFile[]): string[] =>
    files
      .filter(({ path }) => verdicts.get(path) === 'ask')
      .sort((a, b) => b.total - a.total)
      .map(({ path }) => path);
  const tested = graded('tested');
  const unmeasured = graded('unmeasured').map(({ path }) => path);
  return {
    reports: (facts.coverage?.reports ?? []).map(({ path, format, mapped, listed }) => ({
      path,
      format,
      mapped,
      listed,
    })),
    ...thresholds,
    maxRules: budget,
    testedLines: sumOf(tested, ({ covered }) => covered),
    freedLines: sumOf(tested, ({ path, covered }) => (verdicts.get(path) === 'allow' ? covered : 0)),
    dropped: { tested: asking(tested), weak: asking(graded('weak')), tests: asking(graded('test')) },
    unmeasured: unmeasured.length,
    measureWith: await commandsForUnmeasured(facts.snapshot, unmeasured, figures),
    toTest,
  };
}

async function featureScopeSummary(
  { facts, featureScope }: Proposal,
  verdicts: Verdicts,
): Promise<Pick<InitResult, 'features' | 'commits'>> {
  if (!featureScope) return {};
  const { features, places } = featureScope;
  const isAllowed = (path: string): boolean => verdicts.get(path) === 'allow';
  const size = (files: readonly string[]): { files: number; held: string[] } => ({
    files: files.length,
    held: files.filter((path) => !isAllowed(path)),
  });
  const history = features.length > 0 ? await facts.history() : undefined;
  return {
    features:
      history &&
      features.map(({ name, source, isDiscovered, patterns, files, suggested }) => ({
        name,
        source,
        isDiscovered,
        patterns,
        ...size(files),
        related: suggested.map((file) => ({ ...file, isAllowed: isAllowed(file.path) })),
        backtest: { ...backtest(history.commits, new Set(files), verdicts), isShallow: history.isShallow },
      })),
    commits: places && { commits: places.commits, patterns: places.patterns, ...size(places.files) },
  };
}

async function startFoldersSummary(run: Run, proposal: Proposal): Promise<InitResult['startFolders']> {
  const { startFolders: folders, config, isLocal, snapshot } = run;
  const suggested = isLocal || config.startFolders ? [] : await workspaceGlobs(snapshot);
  if (folders.length + suggested.length === 0) return undefined;
  const kindOf = ({ message }: Loss): string => message.replace(/[\d,]+ \w+/, '');
  const known = new Set(proposal.generated.flatMap(({ losses }) => losses.map(kindOf)));
  const gapsOf = ({ session, losses }: Generated): string[] =>
    losses
      .filter((loss) => !known.has(kindOf(loss)))
      .flatMap(gapOf)
      .map((gap) => `${session.agent.title}: ${gap}`);
  return { folders, gaps: messagesOf(proposal, gapsOf).inFolders, suggested };
}

async function hasLintHook(snapshot: Snapshot): Promise<boolean> {
  const paths = [...findGitHooks(snapshot).flatMap(({ files }) => files), 'package.json', '.git/hooks/pre-commit'];
  const texts = await Promise.all(paths.map((path) => textOrEmpty(snapshot, path)));
  return texts.some((text) => /^[^#\n]*(perms lint --staged|id: *perms-lint)/m.test(text));
}

/** `after` has the files and the lock as they will be. */
export async function summarise(
  run: Run,
  proposal: Proposal,
  after: RepoState,
  recent: Promise<[History, uncommitted: readonly string[]]> | undefined,
): Promise<Omit<InitResult, 'version' | 'dryRun' | 'changes'>> {
  const { snapshot, draft, options } = run;
  const { facts, policy, generated } = proposal;
  const { warnings, ...sandbox } = await sandboxSummary(run, proposal, after.snapshot);
  const isRescoped = facts.coverage !== undefined || draft.text !== (await snapshot.read(draft.path));
  const looser = await loosened(run, policy, after, isRescoped);

  options.onProgress?.('Replaying history');
  const [history, uncommitted = []] = (await recent) ?? [];
  const past = await replayHistory(proposal, history);
  const changed = past ? changedSinceReport(facts, past.history, uncommitted) : [];
  const stale = `${sample(changed)} changed after the coverage report was made. Run the tests again for true figures.`;
  // The figures on coverage, features and history are those of the first agent.
  const [{ planned }] = generated as [Generated];
  return {
    servers: serverSummaries(facts.mcp.servers, policy.tools),
    ...sandbox,
    agents: await Promise.all(generated.map((each) => agentSummary(run, policy, each))),
    startFolders: await startFoldersSummary(run, proposal),
    loosened: looser,
    hasLintHook: await hasLintHook(snapshot),
    enforce: policy.isEnforced ? { failsClosed: policy.isUnattended, budget: policy.budget ?? {} } : undefined,
    gates: gatesSummary(policy, run.config),
    coverage: await coverageSummary(proposal, verdictsOf(planned), past?.toTest ?? []),
    ...(await featureScopeSummary(proposal, verdictsOf(planned))),
    history: past && !proposal.featureScope ? { ...past.replay, isShallow: past.history.isShallow } : undefined,
    warnings: changed.length > 0 ? [...warnings, stale] : warnings,
  };
}
