// Where a config, its lock and capped jobs are kept: in `.perms/` for the team, or in `.perms/local/` for one person.
import { homedir } from 'node:os';
import type { AgentInfo } from '../model/manifest.ts';
import { JOBS_FOLDER, LOCAL_POLICY_FILE, POLICY_FILE } from '../model/policy.ts';
import type { Snapshot } from '../model/snapshot.ts';
import { readDiskFile } from '../repo/disk.ts';
import { CONFIG_FILE, LOCAL_CONFIG_FILE, LOCAL_FOLDER, NEW_CONFIG, parseConfig } from './config.ts';
import { EMPTY_LOCK, LOCK_FILE, type Lock, readLock } from './lock.ts';

export interface Store {
  readonly isLocal: boolean;
  readonly configFile: string;
  readonly lockFile: string;
  /** What the hook answers from. */
  readonly policyFile: string;
  readonly newConfig: string;
}

const TEAM_STORE: Store = {
  isLocal: false,
  configFile: CONFIG_FILE,
  lockFile: LOCK_FILE,
  policyFile: POLICY_FILE,
  newConfig: NEW_CONFIG,
};

export const LOCAL_STORE: Store = {
  isLocal: true,
  configFile: LOCAL_CONFIG_FILE,
  lockFile: `${LOCAL_FOLDER}/lock.json`,
  policyFile: LOCAL_POLICY_FILE,
  newConfig: `// Your own scope, on top of the team's config. After a change here, run \`perms init --local\`.
{
  "version": 1
}
`,
};

export function storeFor(isLocal: boolean | undefined): Store {
  return isLocal ? LOCAL_STORE : TEAM_STORE;
}

/** Only the config can move the jobs. An agent could aim a flag or a variable at an approval that it has forged. */
export function jobsFolder(root: string, agents: readonly AgentInfo[]): { shown: string; location: string } {
  const text = readDiskFile(`${root}/${CONFIG_FILE}`);
  const moved = text?.includes('capFolder') && parseConfig({ path: CONFIG_FILE, text }, agents).capFolder;
  return moved
    ? { shown: moved, location: homedir() + moved.slice(1) }
    : { shown: JOBS_FOLDER, location: `${root}/${JOBS_FOLDER}` };
}

/** The team's lock with one person's entries added, for commands that only need to know which rules are generated. */
export async function readLocks(snapshot: Snapshot, agents: readonly AgentInfo[]): Promise<Lock | undefined> {
  const [team, local] = await Promise.all([
    readLock(snapshot, agents),
    readLock(snapshot, agents, LOCAL_STORE.lockFile),
  ]);
  return local ? { ...(team ?? EMPTY_LOCK), entries: [...(team?.entries ?? []), ...local.entries] } : team;
}
