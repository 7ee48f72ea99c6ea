// The folders of a repository that have settings for an agent: for one that starts there, or an administrator's.

import type { Entry } from '../model/entry.ts';
import { type AgentInfo, foldersWritten } from '../model/manifest.ts';
import type { Snapshot } from '../model/snapshot.ts';
import { cachedFor } from '../util/collections.ts';
import { nameOf, parentOf } from '../util/paths.ts';
import { isNonProductionFolder, textOrEmpty } from './file-kind.ts';

/** One pass over a long list leaves the few paths that may matter to any agent. */
const inHiddenFolders = cachedFor((files: readonly string[]) => files.filter((path) => path.includes('/.')));

/**
 * The root, the folders that `entries` were written for, and each other one that has the agent's folder and is no
 * example or test data. `others` are more paths to search.
 */
export function foldersWithSettings(
  snapshot: Snapshot,
  others: readonly string[],
  agent: AgentInfo,
  entries: readonly Entry[],
): string[] {
  const name = agent.manifest.folder;
  const marker = `/${name}/`;
  const nested = [...inHiddenFolders(snapshot.files), ...others]
    .filter((path) => path.includes(marker))
    .map((path) => path.slice(0, path.indexOf(marker)));
  const isReal = (folder: string): boolean =>
    !folder.split('/').some((step) => isNonProductionFolder(step) || step === name);
  return [...new Set(['', ...foldersWritten(agent, entries), ...nested.filter(isReal)])];
}

/**
 * The folders that have an administrator's files for this agent, as a repository that distributes them does. With
 * `isNamed` a person has said that the file is one, so its place and content are not doubted.
 */
export async function foldersWithManaged(snapshot: Snapshot, agent: AgentInfo, isNamed = false): Promise<string[]> {
  if (!agent.manifest.managed) return [];
  const { file, dropIns, sign } = agent.manifest.managed;
  const [stem = file] = file.split('.');
  const folders: string[] = [];
  for (const path of snapshot.files.filter((each) => each.includes(stem))) {
    if (nameOf(parentOf(path)) === dropIns) folders.push(parentOf(parentOf(path)));
    else if (nameOf(path) === file && (isNamed || !sign || sign.test(await textOrEmpty(snapshot, path))))
      folders.push(parentOf(path));
  }
  return [...new Set(folders)].filter((folder) => isNamed || !folder.split('/').some(isNonProductionFolder));
}
