import { followLinks } from '../../src/repo/disk.ts';
import { hasFolder, namesIn } from '../../src/repo/listing.ts';
import { relativeInside, resolvePath } from '../../src/util/paths.ts';

export const HOME = '/home/dev';
export const ROOT = `${HOME}/project`;

/** The absolute form of a path that is relative to the root or starts with `~`. */
export const locate = (path) => resolvePath(ROOT, path.replace(/^~(?=\/|$)/, HOME));

/** A file's content as the tests give it: a value that is not text or bytes stands for its JSON. */
export const contentOf = (value) =>
  typeof value === 'string' || value instanceof Uint8Array ? value : `${JSON.stringify(value, null, 2)}\n`;

/**
 * A `Snapshot` of a repository at `ROOT`, with no disk and no git, so nothing in it is ignored.
 * `links` maps each symbolic link to its target, and `folders` names empty folders.
 */
export function memorySnapshot(files = {}, { links = {}, folders = [] } = {}) {
  const texts = new Map(Object.entries(files).map(([path, value]) => [locate(path), contentOf(value)]));
  const targets = new Map(Object.entries(links).map(([path, target]) => [locate(path), target]));
  const entries = [...texts.keys(), ...targets.keys()].sort();
  const tree = [...entries, ...['.', ...folders].map((folder) => `${locate(folder)}/`)].sort();
  const realPath = (path) => followLinks(path, (step) => targets.get(step));
  const real = (path) => realPath(resolvePath(ROOT, path));
  return {
    root: ROOT,
    files: entries.flatMap((path) => relativeInside(ROOT, path) ?? []),
    realPath,
    kindOf(path) {
      if (texts.has(real(path))) return 'file';
      return real(path) === '/' || hasFolder(tree, real(path)) ? 'folder' : undefined;
    },
    read: async (path) => (texts.has(real(path)) ? Buffer.from(texts.get(real(path))).toString() : undefined),
    list: async (folder) => namesIn(tree, real(folder)).filter((name) => name !== ''),
    ignored: async () => [],
  };
}
