// Atomic writes: the text goes to a temporary file beside the target, which is then renamed into place.
import { randomUUID } from 'node:crypto';
import { chmodSync, chownSync, mkdirSync, readdirSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { DRAFT_SUFFIX } from '../util/paths.ts';

/**
 * Replaces a file whole or not at all, and keeps its mode. A link in its place is replaced, not followed.
 * write-file-atomic ignores a short write, so on a full disk it puts half a file in place.
 */
export function writeWhole(location: string, content: string | Uint8Array, mode?: number): void {
  mkdirSync(dirname(location), { recursive: true });
  removeTempFiles(location);
  const old = statSync(location, { throwIfNoEntry: false });
  const temp = `${location}.${randomUUID().slice(0, 8)}${DRAFT_SUFFIX}`;
  try {
    writeFileSync(temp, content, { flag: 'wx', flush: true, mode: mode ?? old?.mode });
    if (old) chmodSync(temp, mode ?? old.mode);
    if (old && process.getuid?.() === 0) chownSync(temp, old.uid, old.gid);
    renameSync(temp, location);
  } catch (error) {
    rmSync(temp, { force: true });
    throw error;
  }
}

/** Removes the temporary files that a killed run left beside a file, and says whether there were any. */
export function removeTempFiles(location: string): boolean {
  const folder = dirname(location);
  const drafts = readdirSync(folder).filter(
    (name) => name.startsWith(`${basename(location)}.`) && name.endsWith(DRAFT_SUFFIX),
  );
  for (const name of drafts) rmSync(join(folder, name), { force: true });
  return drafts.length > 0;
}
