// Git's own list of ignored files for one clone, which no teammate sees.
import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { writeWhole } from './write-whole.ts';

/** Makes these the lines that stand under the marker. Bytes are kept as they are, whatever their encoding. */
export function setExcluded(location: string, marker: string, lines: readonly string[]): void {
  const before = existsSync(location) ? readFileSync(location, 'latin1') : '';
  const theirs = before.replace(new RegExp(`^${marker}\\r?\\n.*\\r?\\n?`, 'gm'), '');
  const gap = lines.length > 0 && /[^\n]$/.test(theirs) ? '\n' : '';
  const ours = lines.map((line) => `${marker}\n${line}\n`).join('');
  const after = theirs + gap + Buffer.from(ours).toString('latin1');
  if (after === before) return;
  writeWhole(existsSync(location) ? realpathSync(location) : location, Buffer.from(after, 'latin1'));
}
