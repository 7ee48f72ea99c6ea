// All reading of a repository goes through a snapshot, so the same code works on the disk, a commit or memory.
import { relativeInside, resolvePath } from '../util/paths.ts';

/** What `decide` may ask about the disk. Paths are absolute. */
export interface FileView {
  kindOf(path: string): 'file' | 'folder' | undefined;
  /** The path with every symbolic link followed, as far as it exists. */
  realPath(path: string): string;
}

/** The files of a repository at one moment: the working tree, the index, a ref, or one of them with changes on top. */
export interface Snapshot extends FileView {
  /** Absolute. */
  readonly root: string;
  /** Sorted, and relative to the root. In the working tree: what git tracks, and what it does not ignore. */
  readonly files: readonly string[];
  /** A file's text, with its byte-order mark. Only the working tree has ignored files and absolute paths. */
  read(path: string): Promise<string | undefined>;
  /** The sorted names directly in a folder. */
  list(folder: string): Promise<string[]>;
  /** What git ignores. A folder that is ignored whole is one entry, ending in `/`. */
  ignored(): Promise<readonly string[]>;
}

/** Where a path really is, from the root. Undefined where that lies outside the repository. */
export function realInside({ root, realPath }: Pick<Snapshot, 'root' | 'realPath'>, path: string): string | undefined {
  return relativeInside(root, realPath(resolvePath(root, path)));
}
