// Opens a job and the files that a user names, for every step of `perms cap`.
import { existsSync, readFileSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { Job } from '../../cap/job.ts';
import type { CommonOptions } from '../../model/api.d.ts';
import type { SourceFile } from '../../model/settings.ts';
import { LOCK_FILE } from '../../project/lock.ts';
import { LOCAL_STORE } from '../../project/store.ts';
import { realFolder, refuseOversize } from '../../repo/disk.ts';
import { PermsError, systemErrorCode } from '../../util/errors.ts';
import { relativeInside } from '../../util/paths.ts';
import { findFolders } from '../shared/workspace.ts';

export interface JobOptions extends CommonOptions {
  readonly job: string;
}

/** An agent could create a repository inside its scope, and forge an approval there. So nested ones are refused. */
export function refuseNested(root: string, cwd: string): void {
  const isManaged = (folder: string): boolean =>
    [LOCK_FILE, LOCAL_STORE.lockFile].some((lock) => existsSync(`${folder}/${lock}`));
  const outer = cwd
    .split('/')
    .map((_, last, steps) => steps.slice(0, last + 1).join('/'))
    .find((folder) => folder !== root && isManaged(folder));
  if (outer)
    throw new PermsError(
      `this repository lies inside ${outer}, whose agent could have made its jobs`,
      `approve and run jobs in ${outer}`,
    );
}

export async function rootOf({ cwd: given }: CommonOptions): Promise<string> {
  const { root, cwd } = await findFolders({ cwd: given });
  refuseNested(root, cwd);
  return root;
}

export async function openJob(options: JobOptions): Promise<Job> {
  return Job.open(await rootOf(options), options.job);
}

/** Where the file of targets really lies: from the root, or absolute outside it. */
export function listPath(root: string, { cwd = '.', targets }: CommonOptions & { readonly targets: string }): string {
  const location = realFolder(resolve(cwd, targets));
  return relativeInside(root, location) ?? location;
}

/** Refuses text that is not UTF-8, since decoding it would silently change a target or a key. */
export function readUserFile(path: string, cwd = '.'): SourceFile {
  const location = resolve(cwd, path);
  const stats = statSync(location, { throwIfNoEntry: false });
  if (!stats || stats.isDirectory()) throw new PermsError(`there is no file ${path}`);
  refuseOversize(path, stats.size);
  try {
    return { path, text: new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(location)) };
  } catch (error) {
    if (systemErrorCode(error) !== 'ERR_ENCODING_INVALID_ENCODED_DATA') throw error;
    throw new PermsError(`${path} is not UTF-8`, 'save it as UTF-8; in a spreadsheet, choose "CSV UTF-8"');
  }
}
