import { lstatSync } from 'node:fs';
import { resolve } from 'node:path';
import { writeWhole } from '../../project/write-whole.ts';
import { diskRealPath, portablePath, realFolder } from '../../repo/disk.ts';
import { repositoryRoot } from '../../repo/git.ts';
import { PermsError } from '../../util/errors.ts';
import { foldersAbove, isInside, relativeInside, resolvePath } from '../../util/paths.ts';

export { reportHtml } from '../../review/report/html.ts';

/** A link may have come with someone else's commit, and lead anywhere. */
function refuseLinks(root: string, location: string): void {
  if (lstatSync(location, { throwIfNoEntry: false })?.isFile() === false) throw new Error('it is not a plain file');
  const link = foldersAbove(relativeInside(root, location) ?? '').find(
    (folder) => !isInside(root, diskRealPath(resolvePath(root, folder))),
  );
  if (link !== undefined) throw new Error(`${link} is a link that leads out of the repository`);
}

export async function writeReport(path: string, html: string): Promise<void> {
  const root = realFolder(await repositoryRoot(process.cwd()));
  try {
    refuseLinks(root, portablePath(resolve(path)));
    writeWhole(resolve(path), html);
  } catch (error) {
    const cause = error instanceof Error ? error.message : String(error);
    throw new PermsError(`cannot write ${path}: ${cause}`, 'name another file with --output, or - for standard output');
  }
}
