import { AGENTS } from '../../agents/index.ts';
import type { Agent } from '../../model/agent.ts';
import type { JsonDraft } from '../../project/json-draft.ts';
import { type Lock, readLock } from '../../project/lock.ts';
import type { Store } from '../../project/store.ts';
import type { Workspace } from '../shared/workspace.ts';
import { saveFlags } from './flags.ts';
import type { InitOptions } from './types.ts';

/** What one run of `init` works from. */
export interface Request {
  readonly workspace: Workspace;
  readonly store: Store;
  readonly lock: Lock;
  /** The same as `lock`, except with `--local`, where the team may have none. */
  readonly teamLock: Lock | undefined;
  /** The config, with this run's flags in it. */
  readonly draft: JsonDraft;
  readonly agents: readonly Agent[];
  readonly options: InitOptions;
  readonly warnings: string[];
  /** Only for `--check`, whose workspace hides ignored files: the whole one, where fresh reports lie. */
  readonly checked?: Workspace;
}

export async function requestFor(
  workspace: Workspace,
  store: Store,
  lock: Lock,
  options: InitOptions,
): Promise<Request> {
  const saved = await saveFlags(workspace, store, lock, options);
  const teamLock = store.isLocal ? await readLock(workspace.snapshot, AGENTS) : lock;
  return { workspace, store, lock, teamLock, options, warnings: [], ...saved };
}
