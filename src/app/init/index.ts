import { AGENTS } from '../../agents/index.ts';
import type { Policy } from '../../core/policy.ts';
import type { Verdict } from '../../core/verdict.ts';
import { listed, sample } from '../../core/words.ts';
import { baseline } from '../../plan/baseline.ts';
import { coverageScope } from '../../plan/by-coverage.ts';
import { applyPins } from '../../plan/pins.ts';
import { replay } from '../../plan/replay.ts';
import { standingsOf } from '../../plan/standing.ts';
import { ChangeSet } from '../../project/change-set.ts';
import { CONFIG_FILE, DEFAULTS } from '../../project/config.ts';
import { EMPTY_LOCK, formatLock, interimLock, LOCK_FILE, type Lock, readLock } from '../../project/lock.ts';
import { mergeEntries } from '../../project/merge.ts';
import { ignoredAmong } from '../../repo/git.ts';
import { readHistory } from '../../repo/history.ts';
import { changeJson } from '../file-diff.ts';
import { withoutSecrets } from '../mask.ts';
import { openWorkspace } from '../workspace.ts';
import { changedSinceReport, coverageFacts, coverageSummary } from './coverage.ts';
import { saveFlags } from './flags.ts';
import { type Generated, generate, lockOf } from './generate.ts';
import type { InitOptions, InitResult } from './types.ts';
import type { Decisions } from './verify.ts';

const REPLAYED_COMMITS = 200;

function verdictsOf(decisions: Decisions): Map<string, Verdict> {
  return new Map([...decisions].map(([path, { verdict }]) => [path, verdict]));
}

function ignoredWarning(ignored: readonly string[]): string {
  return `Git ignores ${listed(ignored)}, so your team and CI will not get the rules. Run \`git add -f ${ignored.join(' ')}\`.`;
}

export async function init(options: InitOptions = {}): Promise<InitResult> {
  const workspace = await openWorkspace(options);
  const { snapshot } = workspace;
  const warnings: string[] = [];
  const lock = (await readLock(snapshot)) ?? EMPTY_LOCK;
  const { config, draft, agents } = await saveFlags(workspace, lock, options);
  const budget = config.maxRules ?? DEFAULTS.maxRules;

  const facts = await coverageFacts(workspace, config, lock, options, warnings);
  options.onProgress?.('Choosing rules');
  const hooks = await Promise.all(
    agents.map(async (agent) => agent.hooks(await agent.read(snapshot, workspace.context, ['project']))),
  );
  const paths = applyPins(await baseline(snapshot, facts.reportPlaces, hooks.flat()), config, snapshot, warnings);
  const standings = facts.figures && (await standingsOf(snapshot, paths, facts.figures, facts.thresholds));
  const policy: Policy = { paths, scope: standings && coverageScope(standings) };
  const generated: Generated[] = [];
  for (const agent of agents) generated.push(await generate(agent, workspace, policy, lock, budget, warnings));
  const [{ planned, actual }] = generated as [Generated];
  const dropped = AGENTS.filter((agent) => !agents.includes(agent));
  const merged = [
    ...generated.map((each) => each.merged),
    ...(await Promise.all(dropped.map(({ id }) => mergeEntries(snapshot, lockOf(id, lock), [])))),
  ];

  const next: Lock = {
    entries: merged.flatMap(({ owned }) => owned),
    made: [...merged.flatMap(({ made }) => made), ...draft.made],
    reports: facts.reportPlaces,
    coverage: facts.figures,
  };
  const texts = new Map([...merged.flatMap((each) => [...each.texts]), [CONFIG_FILE, draft.text]]);
  const changeSet = await ChangeSet.of(snapshot, texts, {
    path: LOCK_FILE,
    interim: formatLock(interimLock(lock, next)),
    final: formatLock(next),
  });

  options.onProgress?.('Replaying history');
  const history = standings && (await readHistory(snapshot.root, REPLAYED_COMMITS));
  const changed = history ? await changedSinceReport(snapshot, facts, history) : [];
  if (changed.length > 0)
    warnings.push(
      `${sample(changed)} changed after the coverage report was made. Run the tests again for true figures.`,
    );
  const ignored = await ignoredAmong(snapshot, [...texts.keys(), LOCK_FILE]);
  if (ignored.length > 0) warnings.push(ignoredWarning(ignored));

  if (!options.dryRun) changeSet.apply();
  return withoutSecrets({
    version: 1,
    dryRun: options.dryRun ?? false,
    changes: changeSet.changes.map((change) =>
      changeJson(change, Boolean(options.dryRun) && change.path !== LOCK_FILE),
    ),
    agents: generated.map(({ summary }) => summary),
    coverage: standings && (await coverageSummary(snapshot, facts, standings, verdictsOf(planned), budget)),
    history: history && { ...replay(history.commits, standings, verdictsOf(actual)), isShallow: history.isShallow },
    warnings,
  });
}
