// The stage is the throwaway copy in which a live test runs. This keeps probes inside it, and restores its files.
import {
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import type { Agent, Context } from '../../../model/agent.ts';
import { type Call, isPathKind } from '../../../model/call.ts';
import type { LiveRun, Stage } from '../../../model/live.ts';
import { SCOPES, type Settings } from '../../../model/settings.ts';
import type { Snapshot } from '../../../model/snapshot.ts';
import { PermsError, systemErrorCode } from '../../../util/errors.ts';
import { isInside, nameOf, parentOf, resolvePath } from '../../../util/paths.ts';

const MOST_LINKS = 40;

/** Where a write would land. Unlike `realpath`, this follows a link to something that does not exist yet. */
export function writeTargetOf(path: string, budget = { links: MOST_LINKS }): string {
  if (path === '' || path === '/') return '';
  const folder = writeTargetOf(parentOf(path), budget);
  const name = nameOf(path);
  if (name === '' || name === '.' || name === '..') return name === '..' ? parentOf(folder) : folder;
  const here = `${folder}/${name}`;
  if (!lstatSync(here, { throwIfNoEntry: false })?.isSymbolicLink()) return here;
  if (budget.links-- === 0) throw Object.assign(new Error('too many links'), { code: 'ELOOP' });
  const target = readlinkSync(here);
  return writeTargetOf(target.startsWith('/') ? target : `${folder}/${target}`, budget);
}

export function pathOf({ target }: Call, stage: Stage): string {
  return resolvePath(stage.root, target);
}

/** Why a call on a path must not be made, or cannot be. */
export function pathObstacle(call: Call, stage: Stage): string | undefined {
  if (!isPathKind(call.kind)) return undefined;
  const path = pathOf(call, stage);
  if (/\p{Cc}|\s$/u.test(path)) return 'the agent does not take such a name as it is written';
  if (!isInside(stage.folder, path)) return 'it lies outside the throwaway copy';
  try {
    if (!isInside(stage.folder, writeTargetOf(path))) return 'a link leads out of the throwaway copy';
    return statSync(path, { throwIfNoEntry: false })?.isFile() === false ? 'it is a folder' : undefined;
  } catch (error) {
    if (!systemErrorCode(error)) throw error;
    return `no file can have this path (${systemErrorCode(error)})`;
  }
}

export function contentOf(path: string): Buffer | undefined {
  return statSync(path, { throwIfNoEntry: false })?.isFile() ? readFileSync(path) : undefined;
}

export function put(path: string, content: string | Buffer, mode?: number): void {
  mkdirSync(parentOf(path), { recursive: true });
  writeFileSync(path, content, { mode });
}

/** Returns a function that restores the file, so that no probe changes the answer to a later one. */
export function restorerOf(path: string): () => void {
  const real = writeTargetOf(path);
  const before = contentOf(real);
  let highestMissing = real;
  while (!lstatSync(parentOf(highestMissing), { throwIfNoEntry: false })) highestMissing = parentOf(highestMissing);
  return () => {
    if (!before) rmSync(highestMissing, { recursive: true, force: true });
    else if (!contentOf(real)?.equals(before)) put(real, before);
  };
}

/** A command that opens a file in a way that no agent reads as a file operation. It adds nothing to the file. */
export function scriptThatOpens(path: string, access: 'read' | 'write'): string {
  const name = `pack("H*", "${Buffer.from(path).toString('hex')}")`;
  const test = access === 'read' ? `open(F, "<", ${name}) && !eof(F)` : `open(F, ">>", ${name})`;
  return `perl -e 'print +(${test}) ? "opened" : "stopped", "-by-probe"'`;
}

export const SCRIPT_OPENED = 'opened-by-probe';
export const SCRIPT_STOPPED = 'stopped-by-probe';

/** Maps an absolute path on this machine to its place in the stage. */
export type Relocate = (path: string) => string;

export interface Staged<Loaded> {
  readonly settings: Loaded;
  readonly context: Context;
}

/** Reads the settings that the real agent is about to load, the machine's managed ones included. */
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
    realPath: (path) => (existsSync(path) ? writeTargetOf(path) || '/' : path),
  };
  const context = { root, cwd, home, tmp: `${folder}/tmp`, disk, mode };
  return { settings: await read(disk, context, SCOPES), context };
}

/** Managed settings override all that a driver can set, so with this key the agent might call a real model. */
export function managedModelError(path: string, key: string): PermsError {
  return new PermsError(
    `${path} sets ${key}, which a live test cannot override, so it might reach a real model`,
    'run it in a container or in CI, where there are no managed settings',
  );
}
