// Helpers for `perms doctor` that any agent can use.
import { accessSync, constants } from 'node:fs';
import { delimiter } from 'node:path';
import type { Diagnosis } from '../../model/agent.ts';
import type { LiveRun } from '../../model/live.ts';
import { diskKind } from '../../repo/disk.ts';
import { PermsError } from '../../util/errors.ts';
import { withAgent } from './live/process.ts';

/** Where a shell would find a program. */
export function onPath(program: string, isUsable: (folder: string) => boolean = () => true): string | undefined {
  const folders = (process.env.PATH ?? '').split(delimiter).filter((folder) => folder !== '' && isUsable(folder));
  return folders
    .map((folder) => `${folder}/${program}`)
    .find((path) => {
      try {
        accessSync(path, constants.X_OK);
        return diskKind(path) === 'file';
      } catch {
        return false;
      }
    });
}

/** Starts a sandbox round `echo`. `args` are all that comes before that command. */
export async function sandboxDiagnosis(run: LiveRun, args: readonly string[], remedy: string): Promise<Diagnosis> {
  const fault = await withAgent(run, { args: [...args, 'echo', 'started'] }, async ({ lines, exitReason }) => {
    for await (const line of lines) if (line === 'started') return undefined;
    return exitReason();
  }).catch((error: unknown) => {
    if (error instanceof PermsError) return error.message;
    throw error;
  });
  return fault === undefined
    ? { check: 'sandbox', status: 'ok', message: 'The sandbox starts.' }
    : { check: 'sandbox', status: 'fail', message: `The sandbox cannot start: ${fault}.`, remedy };
}
