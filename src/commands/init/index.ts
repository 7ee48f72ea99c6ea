// `perms init` in four steps: gather facts, plan a policy, compile it for each agent, and write the files.

import { AGENTS } from '../../agents/index.ts';
import { type Compilation, compilePolicy, messagesOf } from '../../agents/shared/generate/index.ts';
import { withoutSecrets } from '../../catalog/credentials.ts';
import { releaseRuns } from '../../enforce/run.ts';
import { uncommittedFiles } from '../../facts/history.ts';
import { type Facts, findReportPlaces, gatherFacts } from '../../facts/index.ts';
import { LOCAL_POLICY_FILE } from '../../model/policy.ts';
import type { PathPattern } from '../../patterns/path-pattern.ts';
import { type Thresholds, thresholdsOf } from '../../policy/grades.ts';
import { type Plan, planPolicy } from '../../policy/index.ts';
import { overridesOf } from '../../policy/overrides.ts';
import { formatPolicy, isSamePolicyText } from '../../policy/stored.ts';
import { ChangeSet } from '../../project/change-set.ts';
import { DEFAULTS } from '../../project/config.ts';
import { lockedPolicies, uninheritedKeys } from '../../project/extends.ts';
import { formatTexts, formatted, optOutTexts } from '../../project/formatted.ts';
import { findFormatters } from '../../project/formatters.ts';
import { excludePlaceholders, keepOutOfGit } from '../../project/git-exclude.ts';
import { formatLock, interimLock, type Lock } from '../../project/lock.ts';
import { textsOf, withoutGenerated } from '../../project/merge.ts';
import { ignoredAmong } from '../../repo/git.ts';
import { withChanges } from '../../repo/overlay.ts';
import { listed } from '../../util/words.ts';
import { changeJson } from '../shared/file-diff.ts';
import { userPath } from '../shared/workspace.ts';
import { recentHistory } from './history.ts';
import { type InitOptions, localFilesOf, openRun, type Run, saveFeatureScope } from './run.ts';
import { seedTests } from './seed-tests.ts';
import { summarise } from './summary.ts';
import type { InitResult } from './types.ts';

/** What `init` would write, worked out in memory. */
export interface Proposal extends Plan, Compilation {
  readonly facts: Facts;
  readonly thresholds: Thresholds;
  readonly reportPlaces: readonly PathPattern[];
  readonly budget: number;
  /** The file for the hook. Undefined where the config does not ask for one. */
  readonly policyText: string | undefined;
}

export function configWarnings({ layers, snapshot, isLocal, warnings }: Run): string[] {
  if (isLocal) return [];
  return [
    ...warnings,
    ...overridesOf(layers, snapshot).map(({ summary }) => `${summary}.`),
    ...layers.slice(0, -1).flatMap((layer) => {
      const keys = uninheritedKeys(layer).map((key) => `"${key}"`);
      return keys.length > 0
        ? `Only a repository's own config can set ${listed(keys)}, so ${layer.path} does not.`
        : [];
    }),
  ];
}

/** The first three steps, which `init --check` takes too. */
export async function propose(run: Run): Promise<Proposal> {
  const { snapshot, context, options, config, ownConfig, lock, teamLock, agents, isLocal, checked } = run;
  const thresholds = thresholdsOf(config.byCoverage ?? {});
  const handWritten = await withoutGenerated(snapshot, lock);
  const repository = { snapshot, handWritten, context, agents, isLocal, onProgress: options.onProgress };

  // 1. Gather facts. `--check` hides ignored files, yet has to see fresh reports among them.
  const whole = checked ?? run;
  const given = (options.byCoverage || []).map((path) => userPath(whole, path));
  const paths = given.length > 0 ? given : config.byCoverage?.reports;
  const reports = options.byCoverage ? { snapshot: whole.snapshot, paths } : undefined;
  const facts = await gatherFacts(repository, reports);
  // `--check` ignores where this machine keeps its reports, so that a new location is not drift.
  const seen = checked ? [] : await findReportPlaces(facts);
  const reportPlaces = [...new Set([...(teamLock ?? lock).reports, ...seen])].sort();

  // 2. Plan the policy.
  const plan = await planPolicy(facts, {
    config,
    configFile: run.store.configFile,
    ownConfig: isLocal ? ownConfig : undefined,
    layers: run.layers,
    knownAgents: AGENTS,
    teamEntries: teamLock?.entries ?? [],
    // One person's figures, or else the team's.
    lockedCoverage: (ownConfig.byCoverage && lock.coverage) || (teamLock ?? lock).coverage,
    reportPlaces,
    isThresholdChanged: (options.allowAt ?? options.denyBelow) !== undefined,
    acceptsDrop: options.acceptDrop ?? false,
    aliases: options.alias ?? [],
    range: options.byCommits,
  });
  saveFeatureScope(run, plan.featureScope);

  // 3. Compile it for each agent.
  const budget = config.maxRules ?? DEFAULTS.maxRules;
  const policyText = plan.policy.isEnforced ? formatPolicy(plan.policy) : undefined;
  const enforced = withChanges(
    snapshot,
    new Map([
      [LOCAL_POLICY_FILE, undefined],
      [run.store.policyFile, policyText],
    ]),
  );
  const { draft, startFolders } = run;
  const compilation = await compilePolicy(plan.policy, { ...repository, lock, draft, budget, enforced, startFolders });
  return { ...plan, ...compilation, facts, thresholds, reportPlaces, budget, policyText };
}

export async function init(options: InitOptions = {}): Promise<InitResult> {
  const run = await openRun(options);
  const { snapshot, store, draft, isLocal, settled } = run;
  // Git reads these for the summary, on another core, while the rules are worked out.
  const recent = options.byCoverage
    ? Promise.all([recentHistory(snapshot.root), uncommittedFiles(snapshot.root)])
    : undefined;
  recent?.catch(() => {});
  const proposal = await propose(run);
  const { merged } = proposal;
  await seedTests(run, proposal.policy, withChanges(snapshot, textsOf(merged)));

  // 4. Write the agents' files, the config and the lock.
  const formatters = isLocal ? [] : await findFormatters(snapshot);
  const optOuts = isLocal ? [] : await optOutTexts(snapshot, formatters);
  const texts = await formatTexts(
    snapshot,
    formatters,
    new Map([...textsOf(merged), [store.configFile, draft.text], ...optOuts]),
  );
  const stored = await snapshot.read(store.policyFile);
  if (!isSamePolicyText(stored, proposal.policyText)) texts.set(store.policyFile, proposal.policyText);
  const lock: Lock = {
    entries: merged.flatMap(({ owned }) => owned),
    made: [...merged.flatMap(({ made }) => made), ...draft.made],
    reports: proposal.reportPlaces,
    extends: isLocal ? undefined : lockedPolicies(run.layers),
    coverage: proposal.figures,
  };
  const changeSet = await ChangeSet.of(run.onDisk, texts, {
    path: store.lockFile,
    interim: formatLock(interimLock(run.lock, lock)),
    final: formatted(formatters, store.lockFile, formatLock(lock)),
  });
  // The summary compares the old files with the new, so it is made while the old ones are still there.
  const summary = await summarise(run, proposal, { snapshot: withChanges(snapshot, texts), lock }, recent);
  const warnings = [
    ...configWarnings(run),
    ...proposal.warnings,
    ...Object.values(messagesOf(proposal, (each) => each.warnings)).flat(),
    ...summary.warnings,
  ];
  const ignored = isLocal ? [] : await ignoredAmong(snapshot, [...texts.keys(), store.lockFile]);
  if (ignored.length > 0)
    warnings.push(
      `Git ignores ${listed(ignored)}, so your team and CI will not get the rules. Run \`git add -f ${ignored.join(' ')}\`.`,
    );
  const dryRun = options.dryRun ?? false;
  if (!dryRun && settled.length > 0)
    warnings.push(
      `The merge conflicts are settled. To go on, run \`git add ${changeSet.changes.map(({ path }) => path).join(' ')}\`.`,
    );
  if (!dryRun && isLocal) {
    warnings.push(...(await keepOutOfGit(snapshot, localFilesOf(run.agents))));
    await excludePlaceholders(snapshot.root, proposal.placeholders);
  }
  if (!dryRun) changeSet.apply();
  // An agent that gets this command to run must not gain by it.
  const isByAgent = AGENTS.some(({ manifest: { childVariable: name } }) => name && process.env[name]);
  if (!dryRun && !isByAgent && texts.has(store.policyFile)) releaseRuns(snapshot.root);

  const changes = changeSet.changes.map((change) => changeJson(change, dryRun && change.path !== store.lockFile));
  return withoutSecrets({ version: 1, dryRun, changes, isLocal, ...summary, warnings });
}
