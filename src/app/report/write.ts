import { lstatSync, mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { PermsError } from '../../core/errors.ts';

export { reportHtml } from '../../review/report/html.ts';

export function writeReport(path: string, html: string): void {
  try {
    // A link may have come with someone else's commit, and lead anywhere.
    if (lstatSync(path, { throwIfNoEntry: false })?.isFile() === false) throw new Error('it is not a plain file');
    mkdirSync(dirname(path), { recursive: true });
    writeFileAtomic.sync(path, html);
  } catch (error) {
    const cause = error instanceof Error ? error.message : String(error);
    throw new PermsError(`cannot write ${path}: ${cause}`, 'name another file with --output, or - for standard output');
  }
}
