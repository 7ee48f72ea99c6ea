// `perms init --remove` takes out all that `init` added, and nothing that a person wrote.

import { AGENTS } from '../../agents/index.ts';
import { withoutSecrets } from '../../catalog/credentials.ts';
import { generatedFiles } from '../../model/manifest.ts';
import { ChangeSet, removeDrafts } from '../../project/change-set.ts';
import { formatTexts, optOutTexts } from '../../project/formatted.ts';
import { findFormatters } from '../../project/formatters.ts';
import { stopIgnoring } from '../../project/git-exclude.ts';
import { JsonDraft } from '../../project/json-draft.ts';
import { formatLock, readLock } from '../../project/lock.ts';
import { mergeEntries } from '../../project/merge.ts';
import { storeFor } from '../../project/store.ts';
import { changeJson } from '../shared/file-diff.ts';
import { openWorkspace } from '../shared/workspace.ts';
import type { InitOptions } from './run.ts';
import type { InitResult } from './types.ts';

export async function remove(options: Pick<InitOptions, 'cwd' | 'dryRun' | 'local'> = {}): Promise<InitResult> {
  const { snapshot } = await openWorkspace(options);
  const { configFile, lockFile, policyFile, newConfig, isLocal } = storeFor(options.local);
  const result = { version: 1, dryRun: options.dryRun ?? false, agents: [] } as const;
  const lock = await readLock(snapshot, AGENTS, lockFile);
  const own = [configFile, lockFile, policyFile, ...AGENTS.flatMap(({ manifest }) => generatedFiles(manifest))];
  if (!options.dryRun) removeDrafts(snapshot, [...new Set([...own, ...(lock?.entries ?? []).map(({ file }) => file)])]);
  if (!lock)
    return {
      ...result,
      changes: [],
      warnings: [`There is no ${lockFile}, so no rule here is known to be generated.`],
    };

  const { texts } = await mergeEntries(snapshot, lock, []);
  const config = new JsonDraft(configFile, await snapshot.read(configFile), lock.made, newConfig);
  config.tidy(true);
  texts.set(configFile, config.text).set(policyFile, undefined);
  const formatters = isLocal ? [] : await findFormatters(snapshot);
  const optOuts = isLocal ? [] : await optOutTexts(snapshot, []);
  const changeSet = await ChangeSet.of(
    snapshot,
    new Map([...(await formatTexts(snapshot, formatters, texts)), ...optOuts]),
    {
      path: lockFile,
      interim: formatLock({ ...lock, pending: true }),
      final: undefined,
    },
  );
  if (!options.dryRun) changeSet.apply();
  if (isLocal && !options.dryRun)
    await stopIgnoring(
      snapshot.root,
      [...texts.keys()].filter((path) => texts.get(path) !== undefined),
    );
  return withoutSecrets({
    ...result,
    changes: changeSet.changes.map((change) => changeJson(change, result.dryRun && change.path !== lockFile)),
    warnings: config.text === undefined ? [] : [`${configFile} stays, since it holds what you wrote.`],
  });
}
