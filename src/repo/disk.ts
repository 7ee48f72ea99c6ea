// Reads the disk. A path that does not exist gives `undefined`, not an error.
import { lstatSync, readdirSync, readFileSync, readlinkSync, realpathSync, statSync } from 'node:fs';
import { sep } from 'node:path';
import type { FileView } from '../model/snapshot.ts';
import { getOrCreate } from '../util/collections.ts';
import { PermsError, systemErrorCode } from '../util/errors.ts';
import { LIMITS } from '../util/limits.ts';
import { isAbsolute, isInside, parentOf, shareOf } from '../util/paths.ts';

const ABSENT = ['ENOENT', 'ENOTDIR', 'ELOOP', 'ENAMETOOLONG', 'EINVAL', 'ERR_INVALID_ARG_VALUE'];
/** For metadata only, as of a path in another user's home. Reading a forbidden file must still fail. */
const ABSENT_OR_FORBIDDEN = [...ABSENT, 'EACCES', 'EPERM'];
/** As many as Linux follows before it reports a loop. */
const MOST_LINKS = 40;

/** The result of `action`, or undefined where it fails with one of these codes. */
function ignoringErrors<Result>(codes: readonly string[], action: () => Result): Result | undefined {
  try {
    return action();
  } catch (error) {
    if (codes.includes(systemErrorCode(error) ?? '')) return undefined;
    throw error;
  }
}

/** A path of this operating system, with forward slashes. */
export function portablePath(path: string): string {
  return sep === '/' ? path : path.replaceAll(sep, '/');
}

export function realFolder(path: string): string {
  return portablePath(ignoringErrors(ABSENT, () => realpathSync.native(path)) ?? path);
}

export function diskKind(path: string): ReturnType<FileView['kindOf']> {
  const stats = ignoringErrors(ABSENT_OR_FORBIDDEN, () => statSync(path, { throwIfNoEntry: false }));
  return stats && (stats.isDirectory() ? 'folder' : 'file');
}

export function diskSize(path: string): number {
  return ignoringErrors(ABSENT_OR_FORBIDDEN, () => lstatSync(path, { throwIfNoEntry: false })?.size) ?? 0;
}

export function diskLink(path: string): string | undefined {
  // `readlink` throws for anything but a link, which is slower than asking first.
  const read = (): string | undefined =>
    lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() ? readlinkSync(path) : undefined;
  const target = ignoringErrors(ABSENT_OR_FORBIDDEN, read);
  return target && portablePath(target);
}

export function diskRealPath(path: string): string {
  return followLinks(path, diskLink);
}

export function readDiskFile(path: string): string | undefined {
  const stats = ignoringErrors(ABSENT, () => statSync(path, { throwIfNoEntry: false }));
  if (!stats?.isFile()) return undefined;
  refuseOversize(path, stats.size);
  return readFileSync(path, 'utf8');
}

export function listDiskFolder(path: string): string[] {
  return (ignoringErrors(ABSENT, () => readdirSync(path)) ?? []).sort();
}

export function refuseOversize(path: string, bytes: number): void {
  if (bytes > LIMITS.fileBytes) throw new PermsError(`${path} is larger than ${LIMITS.fileBytes / 2 ** 20} MB`);
}

/** Resolves an absolute path name by name, so that a link to something that does not exist yet is followed too. */
export function followLinks(path: string, targetOf: (path: string) => string | undefined): string {
  const stepsOf = (whole: string): string[] =>
    whole
      .slice(shareOf(whole).length)
      .split('/')
      .map((name, index) => (index === 0 ? shareOf(whole) + name : name));
  let [resolved = '', ...pending] = stepsOf(path);
  let followed = 0;
  for (let name = pending.shift(); name !== undefined; name = pending.shift()) {
    if (name === '' || name === '.') continue;
    const next: string = name === '..' ? parentOf(resolved) : `${resolved}/${name}`;
    const target = name === '..' ? undefined : targetOf(next);
    if (target === undefined) {
      resolved = next;
      continue;
    }
    if (++followed > MOST_LINKS) return path;
    const names = stepsOf(target);
    if (isAbsolute(target)) resolved = names.shift() ?? '';
    pending = [...names, ...pending];
  }
  return resolved || '/';
}

/** `diskRealPath` for many paths of a repository. Listing a link-free folder once saves an `lstat` per file. */
export function realPathsIn(root: string): (path: string) => string {
  const links = new Map<string, string | undefined>();
  const follow = (path: string): string => followLinks(path, (step) => getOrCreate(links, step, () => diskLink(step)));
  const linkFree = new Map<string, boolean>();
  const isLinkFree = (folder: string): boolean =>
    getOrCreate(linkFree, folder, () => {
      if (!isInside(root, folder) || follow(folder) !== folder) return false;
      const entries = ignoringErrors(ABSENT_OR_FORBIDDEN, () => readdirSync(folder, { withFileTypes: true }));
      // A folder that cannot be listed may have links, but not one that is missing.
      return entries?.every((entry) => !entry.isSymbolicLink()) ?? diskKind(folder) === undefined;
    });
  return (path) => {
    const slash = path.lastIndexOf('/');
    const isName = slash > 0 && !/^\.{0,2}$/.test(path.slice(slash + 1));
    return isName && isLinkFree(path.slice(0, slash)) ? path : follow(path);
  };
}
