import { lstatSync, readdirSync, readFileSync, readlinkSync, realpathSync, type Stats, statSync } from 'node:fs';
import { sep } from 'node:path';
import type { FileView } from '../model/snapshot.ts';
import { getOrCreate } from '../util/collections.ts';
import { PermsError, systemErrorCode } from '../util/errors.ts';
import { LIMITS } from '../util/limits.ts';
import { isAbsolute, isInside, parentOf } from '../util/paths.ts';

const ABSENT = new Set(['ENOENT', 'ENOTDIR', 'ELOOP', 'ENAMETOOLONG', 'EINVAL', 'ERR_INVALID_ARG_VALUE']);

function unlessAbsent<Result>(look: () => Result): Result | undefined {
  try {
    return look();
  } catch (error) {
    if (ABSENT.has(systemErrorCode(error) ?? '')) return undefined;
    throw error;
  }
}

/** A path of this operating system, with forward slashes. */
export function portablePath(path: string): string {
  return sep === '/' ? path : path.replaceAll(sep, '/');
}

export function realFolder(path: string): string {
  return portablePath(unlessAbsent(() => realpathSync.native(path)) ?? path);
}

function statOf(path: string): Stats | undefined {
  return unlessAbsent(() => statSync(path, { throwIfNoEntry: false }));
}

/** What cannot be looked into, such as another user's home, holds nothing that we could know of. */
function unlessForbidden<Result>(look: () => Result): Result | undefined {
  try {
    return look();
  } catch (error) {
    if (systemErrorCode(error) === 'EACCES' || systemErrorCode(error) === 'EPERM') return undefined;
    throw error;
  }
}

export function diskKind(path: string): ReturnType<FileView['kindOf']> {
  const stats = unlessForbidden(() => statOf(path));
  return stats && (stats.isDirectory() ? 'folder' : 'file');
}

export function diskSize(path: string): number {
  return unlessForbidden(() => unlessAbsent(() => lstatSync(path, { throwIfNoEntry: false })?.size)) ?? 0;
}

export function diskLink(path: string): string | undefined {
  // Asking first is quicker than the error for what is no link.
  const read = (): string | undefined =>
    lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() ? readlinkSync(path) : undefined;
  const target = unlessForbidden(() => unlessAbsent(read));
  return target && portablePath(target);
}

/** False also where the folder cannot be listed. */
export function holdsNoLink(folder: string): boolean {
  const entries = unlessForbidden(() => unlessAbsent(() => readdirSync(folder, { withFileTypes: true })));
  return entries?.every((entry) => !entry.isSymbolicLink()) ?? false;
}

export function diskRealPath(path: string): string {
  return followLinks(path, diskLink);
}

export function readDiskFile(path: string): string | undefined {
  const stats = statOf(path);
  if (!stats?.isFile()) return undefined;
  refuseOversize(path, stats.size);
  return readFileSync(path, 'utf8');
}

export function listDiskFolder(path: string): string[] {
  return (unlessAbsent(() => readdirSync(path)) ?? []).sort();
}

export function refuseOversize(path: string, bytes: number): void {
  if (bytes > LIMITS.fileBytes) throw new PermsError(`${path} is larger than ${LIMITS.fileBytes / 2 ** 20} MB`);
}

/** As many as Linux follows before it reports a loop. */
const MOST_LINKS = 40;

/** Resolves an absolute path name by name, so that a link to something that does not exist yet is followed too. */
export function followLinks(path: string, targetOf: (path: string) => string | undefined): string {
  let [resolved = '', ...pending] = path.split('/');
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
    const names = target.split('/');
    if (isAbsolute(target)) resolved = names.shift() ?? '';
    pending = [...names, ...pending];
  }
  return resolved || '/';
}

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
