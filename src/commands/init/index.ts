import { AGENTS } from '../../agents/index.ts';
import { jobNames } from '../../cap/job.ts';
import { readHistory } from '../../facts/history.ts';
import { replay } from '../../policy/replay.ts';
import { ChangeSet } from '../../project/change-set.ts';
import { EMPTY_LOCK, formatLock, interimLock, type Lock, readLock } from '../../project/lock.ts';
import { storeFor } from '../../project/store.ts';
import { ignoredAmong } from '../../repo/git.ts';
import { withChanges } from '../../repo/overlay.ts';
import { workingTreeWithIgnored } from '../../repo/working-tree.ts';
import { listed, sample } from '../../util/words.ts';
import { changeJson } from '../shared/file-diff.ts';
import { withoutSecrets } from '../shared/mask.ts';
import { openWorkspace } from '../shared/workspace.ts';
import { changedSinceReport } from './coverage.ts';
import { coverageSummary } from './coverage-summary.ts';
import { gatesSummary } from './gates.ts';
import type { Generated } from './generate.ts';
import { excludePlaceholders, keepOutOfGit, refuseUnfitLocal, withoutLocalScope } from './local.ts';
import { loosened } from './loosened.ts';
import { serverSummaries } from './mcp.ts';
import { propose } from './propose.ts';
import { requestFor } from './request.ts';
import { sandboxSummary } from './sandbox.ts';
import { seedTests } from './seed-tests.ts';
import type { InitOptions, InitResult } from './types.ts';
import { verdictsOf } from './verify.ts';

const REPLAYED_COMMITS = 200;

function ignoredWarning(ignored: readonly string[]): string {
  return `Git ignores ${listed(ignored)}, so your team and CI will not get the rules. Run \`git add -f ${ignored.join(' ')}\`.`;
}

export async function init(options: InitOptions = {}): Promise<InitResult> {
  const store = storeFor(options.local);
  const opened = await openWorkspace(options, workingTreeWithIgnored);
  if (store.isLocal) await refuseUnfitLocal(opened.snapshot, options);
  const workspace = store.isLocal ? opened : await withoutLocalScope(opened);
  const { snapshot } = workspace;
  const lock = (await readLock(snapshot, AGENTS, store.lockFile)) ?? EMPTY_LOCK;
  const request = await requestFor(workspace, store, lock, options);
  const { draft, warnings } = request;
  // Git ignores the jobs, so the config has to tell the other clones that there are some.
  if (!store.isLocal && !draft.node('cap') && jobNames(snapshot.root).length > 0) draft.save('cap', true);
  const { config, policy, facts, standings, task, servers, budget, generated, merged, placeholders } =
    await propose(request);
  const [{ planned, actual }] = generated as [Generated];

  await seedTests(request, policy, new Map(merged.flatMap((each) => [...each.texts])));
  const next: Lock = {
    entries: merged.flatMap(({ owned }) => owned),
    made: [...merged.flatMap(({ made }) => made), ...draft.made],
    reports: facts.reportPlaces,
    coverage: facts.figures,
  };
  const texts = new Map([...merged.flatMap((each) => [...each.texts]), [store.configFile, draft.text]]);
  const changeSet = await ChangeSet.of(snapshot, texts, {
    path: store.lockFile,
    interim: formatLock(interimLock(lock, next)),
    final: formatLock(next),
  });

  const after = withChanges(snapshot, texts);
  const sandbox = await sandboxSummary(request, after, policy, generated);
  const isRescoped = facts.reports.length > 0 || draft.text !== (await snapshot.read(store.configFile));
  const looser = await loosened(request, policy, { snapshot: after, lock: next }, isRescoped);

  options.onProgress?.('Replaying history');
  const history = standings && (await readHistory(snapshot.root, REPLAYED_COMMITS));
  const changed = history ? changedSinceReport(snapshot, facts, history) : [];
  if (changed.length > 0)
    warnings.push(
      `${sample(changed)} changed after the coverage report was made. Run the tests again for true figures.`,
    );
  const ignored = store.isLocal ? [] : await ignoredAmong(snapshot, [...texts.keys(), store.lockFile]);
  if (ignored.length > 0) warnings.push(ignoredWarning(ignored));

  if (!options.dryRun && store.isLocal) await keepOutOfGit(snapshot, warnings);
  if (!options.dryRun && store.isLocal) await excludePlaceholders(snapshot.root, placeholders);
  if (!options.dryRun) changeSet.apply();
  return withoutSecrets({
    version: 1,
    dryRun: options.dryRun ?? false,
    changes: changeSet.changes.map((change) =>
      changeJson(change, Boolean(options.dryRun) && change.path !== store.lockFile),
    ),
    isLocal: store.isLocal,
    servers: serverSummaries(servers, policy.tools),
    ...sandbox,
    agents: generated.map(({ summary }) => summary),
    loosened: looser,
    gates: gatesSummary(policy, config),
    coverage:
      standings && (await coverageSummary(snapshot, facts, standings, verdictsOf(planned), budget, task?.entries)),
    ...(await task?.summarise(verdictsOf(planned))),
    history:
      history && !task
        ? { ...replay(history.commits, standings, verdictsOf(actual)), isShallow: history.isShallow }
        : undefined,
    warnings,
  });
}
