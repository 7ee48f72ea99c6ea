// Git's own list of ignored files for one clone, which no teammate sees.
import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { writeWhole } from './write-whole.ts';

const MARKER = '# perms init --local';

/** Makes these the paths that stand under our marker. Bytes are kept as they are, whatever their encoding. */
export function setExcluded(location: string, paths: readonly string[]): void {
  const before = existsSync(location) ? readFileSync(location, 'latin1') : '';
  const theirs = before.replace(new RegExp(`^${MARKER}\\r?\\n.*\\r?\\n?`, 'gm'), '');
  const gap = paths.length > 0 && /[^\n]$/.test(theirs) ? '\n' : '';
  const after = theirs + gap + paths.map((path) => `${MARKER}\n/${path}\n`).join('');
  if (after === before) return;
  writeWhole(existsSync(location) ? realpathSync(location) : location, Buffer.from(after, 'latin1'));
}
