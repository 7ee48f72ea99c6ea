import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { AGENTS } from '../../agents/index.ts';
import type { Context } from '../../model/agent.ts';
import type { CommonOptions } from '../../model/api.d.ts';
import type { Snapshot } from '../../model/snapshot.ts';
import { portablePath, realFolder } from '../../repo/disk.ts';
import { repositoryRoot } from '../../repo/git.ts';
import { workingTree } from '../../repo/working-tree.ts';
import { relativeInside } from '../../util/paths.ts';

export interface Workspace {
  readonly snapshot: Snapshot;
  /** An agent that starts at the root. */
  readonly context: Context;
  /** Where the command was run. */
  readonly cwd: string;
}

interface Place {
  readonly cwd: string;
  readonly root: string;
}

export async function findPlace(options: CommonOptions): Promise<Place> {
  options.onProgress?.('Listing files');
  const cwd = realFolder(resolve(options.cwd ?? '.'));
  return { cwd, root: realFolder(await repositoryRoot(cwd)) };
}

export async function openWorkspace(
  options: CommonOptions,
  open: (root: string) => Promise<Snapshot> = workingTree,
): Promise<Workspace> {
  const place = await findPlace(options);
  return workspaceAt(place, await open(place.root));
}

export function workspaceAt({ cwd, root }: Place, snapshot: Snapshot): Workspace {
  const moved = (folder: string | undefined): string | undefined =>
    folder ? portablePath(resolve(folder)) : undefined;
  const userFolders = Object.fromEntries(
    AGENTS.map(({ id, manifest: { userFolderVariable: name } }) => [id, moved(name && process.env[name])]),
  );
  return {
    snapshot,
    cwd,
    context: {
      root,
      cwd: root,
      home: realFolder(homedir()),
      tmp: moved(process.env.TMPDIR),
      disk: snapshot,
      userFolders,
    },
  };
}

/** A path that a user gave, from the root, or absolute where it lies outside. Backslashes are taken as Windows means them. */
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
