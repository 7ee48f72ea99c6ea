import { ChangeSet } from '../../project/change-set.ts';
import { CONFIG_FILE, NEW_CONFIG } from '../../project/config.ts';
import { JsonDraft } from '../../project/json-draft.ts';
import { formatLock, LOCK_FILE, readLock } from '../../project/lock.ts';
import { mergeEntries } from '../../project/merge.ts';
import { changeJson } from '../file-diff.ts';
import { withoutSecrets } from '../mask.ts';
import { openWorkspace } from '../workspace.ts';
import type { InitOptions, InitResult } from './types.ts';

/** Takes out all that `init` added, and nothing that a person wrote. */
export async function remove(options: Pick<InitOptions, 'cwd' | 'dryRun'> = {}): Promise<InitResult> {
  const { snapshot } = await openWorkspace(options);
  const result = { version: 1, dryRun: options.dryRun ?? false, agents: [] } as const;
  const lock = await readLock(snapshot);
  if (!lock)
    return {
      ...result,
      changes: [],
      warnings: [`There is no ${LOCK_FILE}, so no rule here is known to be generated.`],
    };

  const { texts } = await mergeEntries(snapshot, lock, []);
  const config = new JsonDraft(CONFIG_FILE, await snapshot.read(CONFIG_FILE), lock.made, NEW_CONFIG);
  config.tidy(true);
  texts.set(CONFIG_FILE, config.text);
  const changeSet = await ChangeSet.of(snapshot, texts, {
    path: LOCK_FILE,
    interim: formatLock({ ...lock, pending: true }),
    final: undefined,
  });
  if (!options.dryRun) changeSet.apply();
  return withoutSecrets({
    ...result,
    changes: changeSet.changes.map((change) => changeJson(change, result.dryRun && change.path !== LOCK_FILE)),
    warnings: config.text === undefined ? [] : [`${CONFIG_FILE} stays, since it holds what you wrote.`],
  });
}
