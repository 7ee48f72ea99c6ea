import { readFileSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { Job } from '../../cap/job.ts';
import type { CommonOptions } from '../../core/api.d.ts';
import { PermsError, systemErrorCode } from '../../core/errors.ts';
import { LIMITS } from '../../core/limits.ts';
import type { SourceFile } from '../../core/settings.ts';
import { realFolder } from '../../repo/disk.ts';
import { repositoryRoot } from '../../repo/git.ts';

export interface JobOptions extends CommonOptions {
  readonly job: string;
}

export async function rootOf({ cwd = '.' }: CommonOptions): Promise<string> {
  return realFolder(await repositoryRoot(resolve(cwd)));
}

export async function openJob(options: JobOptions): Promise<Job> {
  return Job.open(await rootOf(options), options.job);
}

/** A byte that is not UTF-8 would silently become another target, or another key. */
export function readGiven(path: string, cwd = '.'): SourceFile {
  const location = resolve(cwd, path);
  const stats = statSync(location, { throwIfNoEntry: false });
  if (!stats || stats.isDirectory()) throw new PermsError(`there is no file ${path}`);
  if (stats.size > LIMITS.fileBytes) throw new PermsError(`${path} is larger than ${LIMITS.fileBytes / 2 ** 20} MB`);
  try {
    return { path, text: new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(location)) };
  } catch (error) {
    if (systemErrorCode(error) !== 'ERR_ENCODING_INVALID_ENCODED_DATA') throw error;
    throw new PermsError(`${path} is not UTF-8`, 'save it as UTF-8; in a spreadsheet, choose "CSV UTF-8"');
  }
}
