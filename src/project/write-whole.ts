// Atomic writes: the text goes to a draft beside the file, which is then renamed into place.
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
  removeDrafts(location);
  const old = statSync(location, { throwIfNoEntry: false });
  const draft = `${location}.${randomUUID().slice(0, 8)}${DRAFT_SUFFIX}`;
  try {
    writeFileSync(draft, content, { flag: 'wx', flush: true, mode: mode ?? old?.mode });
    if (old) chmodSync(draft, mode ?? old.mode);
    if (old && process.getuid?.() === 0) chownSync(draft, old.uid, old.gid);
    renameSync(draft, location);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  }
}

/** Clears away what a killed run left beside a file. */
export function removeDrafts(location: string): void {
  const folder = dirname(location);
  for (const name of readdirSync(folder)) {
    if (name.startsWith(`${basename(location)}.`) && name.endsWith(DRAFT_SUFFIX))
      rmSync(join(folder, name), { force: true });
  }
}
