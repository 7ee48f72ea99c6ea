import type { Snapshot } from '../model/snapshot.ts';
import { relativeInside } from '../util/paths.ts';
import { hasFolder, namesIn, sortedUnique } from './listing.ts';

/** A snapshot with unwritten changes on top. A text of undefined removes the file. */
export function withChanges(base: Snapshot, changes: ReadonlyMap<string, string | undefined>): Snapshot {
  const written = [...changes.keys()].filter((path) => changes.get(path) !== undefined).sort();
  const isRemoved = (path: string): boolean => changes.has(path) && changes.get(path) === undefined;
  let files: string[] | undefined;
  return {
    root: base.root,
    get files() {
      files ??= [...base.files.filter((path) => !changes.has(path)), ...written].sort();
      return files;
    },
    realPath: base.realPath,
    ignored: base.ignored,
    kindOf(path) {
      const relative = relativeInside(base.root, path);
      if (relative === undefined) return base.kindOf(path);
      if (changes.has(relative)) return isRemoved(relative) ? undefined : 'file';
      return hasFolder(written, relative) ? 'folder' : base.kindOf(path);
    },
    read: async (path) => (changes.has(path) ? changes.get(path) : base.read(path)),
    async list(folder) {
      const kept = (await base.list(folder)).filter((name) => !isRemoved(`${folder}/${name}`));
      return sortedUnique([...kept, ...namesIn(written, folder)]);
    },
  };
}
