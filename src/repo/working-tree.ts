import { getOrCreate } from '../core/collections.ts';
import { PermsError } from '../core/errors.ts';
import { foldersAbove, isAbsolute, isInside, resolvePath } from '../core/paths.ts';
import type { Snapshot } from '../core/snapshot.ts';
import { diskKind, diskLink, listDiskFolder, readDiskFile } from './disk.ts';
import { gitFields } from './git.ts';
import { followLinks } from './links.ts';
import { hasFile } from './listing.ts';

/** The files on disk. A tracked file that is absent, as in a sparse checkout, is still listed. */
export async function workingTree(root: string): Promise<Snapshot> {
  const listed = await gitFields(root, ['ls-files', '-z', '--cached', '--others', '--exclude-standard']);
  // A nested repository is listed with a slash, and a file in conflict several times.
  const files = listed
    .map((path) => (path.endsWith('/') ? path.slice(0, -1) : path))
    .sort()
    .filter((path, index, all) => path !== all[index - 1]);
  const links = new Map<string, string | undefined>();
  const realPath = (path: string): string =>
    followLinks(path, (step) => getOrCreate(links, step, () => diskLink(step)));
  let ignored: Promise<string[]> | undefined;

  /** A link that came with someone else's commit must not make us read, and perhaps quote, a file elsewhere. */
  function locate(path: string): string {
    const absolute = resolvePath(root, path);
    if (isAbsolute(path) || isInside(root, realPath(absolute))) return absolute;
    const link = [...foldersAbove(path), path].find((step) => hasFile(files, step));
    if (link === undefined) return absolute;
    throw new PermsError(`${link} is a link that leads out of the repository`, 'replace it with the file itself');
  }

  return {
    root,
    files,
    kindOf: diskKind,
    realPath,
    read: async (path) => readDiskFile(locate(path)),
    list: async (folder) => listDiskFolder(locate(folder)),
    ignored() {
      ignored ??= gitFields(root, ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory']);
      return ignored;
    },
  };
}
