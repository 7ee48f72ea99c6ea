// Inside perms every path has forward slashes. An absolute one starts with `/`, or on Windows with a drive, as `C:/`,
// or a share, as `//server/share/`.
import { posix } from 'node:path';

export function isAbsolute(path: string): boolean {
  return /^([A-Za-z]:)?\//.test(path);
}

/** The `//server/share` with which a path starts, or the empty string. Elsewhere than on Windows, `//` is just `/`. */
export function shareOf(path: string): string {
  return (path.startsWith('//') && process.platform === 'win32' && /^\/\/[^/]+\/[^/]+/.exec(path)?.[0]) || '';
}

function normalised(path: string): string {
  const share = shareOf(path);
  return share + posix.normalize(path.slice(share.length) || '/');
}

export function resolvePath(folder: string, path: string): string {
  const joined = isAbsolute(path) ? path : `${folder}/${path}`;
  const normal = /\/\.{0,2}(\/|$)/.test(joined) ? normalised(joined) : joined;
  return normal.length > 1 && normal.endsWith('/') ? normal.slice(0, -1) : normal;
}

/** `path` as seen from `folder`: empty for the folder itself, undefined where it is outside. */
export function relativeInside(folder: string, path: string): string | undefined {
  if (path === folder) return '';
  const prefix = folder === '' || folder.endsWith('/') ? folder : `${folder}/`;
  return path.startsWith(prefix) ? path.slice(prefix.length) : undefined;
}

export function isInside(folder: string, path: string): boolean {
  return relativeInside(folder, path) !== undefined;
}

/** Joins repository paths, where the root is the empty string. */
export function joinPath(folder: string, name: string): string {
  return folder === '' ? name : `${folder}/${name}`;
}

export function parentOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf('/')));
}

/**
 * Works something out for a path's folder, once for all its neighbours in a sorted list. `nameStart` is where the names
 * in that folder start in their paths.
 */
export function perFolder<Value>(compute: (folder: string, nameStart: number) => Value): (path: string) => Value {
  let last: { prefix: string; value: Value } | undefined;
  return (path) => {
    // In V8, `indexOf` takes half the time of `startsWith` and `lastIndexOf`.
    if (last && path.indexOf('/', last.prefix.length) < 0 && path.indexOf(last.prefix) === 0) return last.value;
    const prefix = path.slice(0, path.lastIndexOf('/') + 1);
    last = { prefix, value: compute(prefix.slice(0, -1), prefix.length) };
    return last.value;
  };
}

export function nameOf(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

/** In lower case, without the dot. A leading dot starts no extension. */
export function extensionOf(name: string): string {
  const dot = name.lastIndexOf('.');
  return dot > 0 ? name.slice(dot + 1).toLowerCase() : '';
}

/** The folders above a repository path, outermost first, without the root. */
export function foldersAbove(path: string): string[] {
  const folders: string[] = [];
  for (let end = path.indexOf('/'); end > 0; end = path.indexOf('/', end + 1)) folders.push(path.slice(0, end));
  return folders;
}

/** The suffix of the temporary file that is written first, and then renamed over the real one. */
export const DRAFT_SUFFIX = '.perms-tmp';
