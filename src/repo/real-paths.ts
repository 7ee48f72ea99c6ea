import { getOrCreate } from '../util/collections.ts';
import { isInside } from '../util/paths.ts';
import { diskLink, holdsNoLink } from './disk.ts';
import { followLinks } from './links.ts';

/** Follows links on disk. One listing clears a whole folder of the repository, where asking costs a call per file. */
export function realPathsIn(root: string): (path: string) => string {
  const links = new Map<string, string | undefined>();
  const follow = (path: string): string => followLinks(path, (step) => getOrCreate(links, step, () => diskLink(step)));
  const plainFolders = new Map<string, boolean>();
  const isPlain = (folder: string): boolean =>
    getOrCreate(plainFolders, folder, () => isInside(root, folder) && follow(folder) === folder && holdsNoLink(folder));
  return (path) => {
    const slash = path.lastIndexOf('/');
    const isName = slash > 0 && !/^\.{0,2}$/.test(path.slice(slash + 1));
    return isName && isPlain(path.slice(0, slash)) ? path : follow(path);
  };
}
