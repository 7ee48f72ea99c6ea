// Makes the bundle on the first run after an install from git.
import { existsSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { bundle } from './bundle.js';

const root = fileURLToPath(new URL('..', import.meta.url));

/** A private folder beside dist/, or elsewhere where the install is read-only. */
function scratchFolder() {
  try {
    return { folder: mkdtempSync(join(root, '.dist-')), isBeside: true };
  } catch {
    return { folder: mkdtempSync(join(tmpdir(), 'perms-')), isBeside: false };
  }
}

/** The folder that holds the bundle. */
export async function bundleOnce() {
  const { folder, isBeside } = scratchFolder();
  process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
  const [fresh, dist] = [join(folder, 'dist'), join(root, 'dist')];
  try {
    await bundle(fresh);
    if (isBeside) renameSync(fresh, dist);
  } catch (error) {
    // Of two first runs at once, the second finds the first one's bundle in place.
    if (!existsSync(join(dist, 'cli.js'))) throw new Error(`perms could not build itself: ${error.message}`);
  }
  return isBeside ? dist : fresh;
}
