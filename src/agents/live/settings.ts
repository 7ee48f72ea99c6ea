import { existsSync, readdirSync, statSync } from 'node:fs';
import type { Agent, Context } from '../../model/agent.ts';
import type { LiveRun } from '../../model/live.ts';
import { SCOPES, type Settings } from '../../model/settings.ts';
import type { Snapshot } from '../../model/snapshot.ts';
import { PermsError } from '../../util/errors.ts';
import { resolvePath } from '../../util/paths.ts';
import { contentOf, landingOf } from './files.ts';

/** The place in the stage of a real absolute path. */
export type Relocate = (path: string) => string;

export interface Staged<Loaded> {
  readonly settings: Loaded;
  readonly context: Context;
}

/** What the real agent is about to load, the machine's managed settings included. */
export async function settingsOnStage<Loaded extends Settings>(
  read: Agent<Loaded>['read'],
  { stage: { folder, root, cwd, home }, mode }: LiveRun,
): Promise<Staged<Loaded>> {
  const disk: Snapshot = {
    root,
    files: [],
    ignored: async () => [],
    read: async (path) => contentOf(resolvePath(root, path))?.toString(),
    list: async (path) => (disk.kindOf(resolvePath(root, path)) ? readdirSync(resolvePath(root, path)).sort() : []),
    kindOf: (path) => (existsSync(path) ? (statSync(path).isFile() ? 'file' : 'folder') : undefined),
    realPath: (path) => (existsSync(path) ? landingOf(path) || '/' : path),
  };
  const context = { root, cwd, home, tmp: `${folder}/tmp`, disk, mode };
  return { settings: await read(disk, context, SCOPES), context };
}

/** Managed settings beat all that a driver can set, so with this key a real model might be the one to answer. */
export function managedModel(path: string, key: string): PermsError {
  return new PermsError(
    `${path} sets ${key}, which a live test cannot override, so it might reach a real model`,
    'run it in a container or in CI, where there are no managed settings',
  );
}
