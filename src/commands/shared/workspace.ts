// Finds the repository that a command runs in, and the context in which an agent would start there.
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { AGENTS, isSettingsPath } from '../../agents/index.ts';
import type { Context } from '../../model/agent.ts';
import type { CommonOptions } from '../../model/api.d.ts';
import type { Snapshot } from '../../model/snapshot.ts';
import { portablePath, realFolder } from '../../repo/disk.ts';
import { repositoryRoot } from '../../repo/git.ts';
import type { SettingsTest } from '../../repo/stored-tree.ts';
import { workingTree } from '../../repo/working-tree.ts';
import { relativeInside } from '../../util/paths.ts';

export interface Workspace {
  readonly snapshot: Snapshot;
  /** For an agent that starts at the root. */
  readonly context: Context;
  /** Where the command was run. */
  readonly cwd: string;
}

interface Folders {
  readonly cwd: string;
  readonly root: string;
}

export async function findFolders(options: CommonOptions): Promise<Folders> {
  options.onProgress?.('Listing files');
  const cwd = realFolder(resolve(options.cwd ?? '.'));
  return { cwd, root: realFolder(await repositoryRoot(cwd)) };
}

export async function openWorkspace(
  options: CommonOptions,
  open: (root: string, isSettingsPath: SettingsTest) => Promise<Snapshot> = workingTree,
): Promise<Workspace> {
  const folders = await findFolders(options);
  return workspaceAt(folders, await open(folders.root, isSettingsPath));
}

export function workspaceAt({ cwd, root }: Folders, snapshot: Snapshot): Workspace {
  const toAbsolute = (folder: string | undefined): string | undefined =>
    folder ? portablePath(resolve(folder)) : undefined;
  const userFolders = Object.fromEntries(
    AGENTS.map(({ id, manifest: { userFolderVariable: name } }) => [id, toAbsolute(name && process.env[name])]),
  );
  return {
    snapshot,
    cwd,
    context: {
      root,
      cwd: root,
      home: realFolder(homedir()),
      tmp: toAbsolute(process.env.TMPDIR),
      disk: snapshot,
      userFolders,
    },
  };
}

/**
 * Makes a path that a user typed relative to the root, or absolute if it is outside the repository.
 * A backslash is a separator, as on Windows, unless a file has that exact name.
 */
export function userPath({ cwd, context, snapshot }: Workspace, given: string): string {
  const locate = (path: string): string =>
    portablePath(
      resolve(
        cwd,
        path.replace(/^~(?=\/|$)/, () => context.home),
      ),
    );
  const absolute =
    given.includes('\\') && !snapshot.kindOf(locate(given)) ? locate(given.replaceAll('\\', '/')) : locate(given);
  return relativeInside(context.root, absolute) ?? absolute;
}
