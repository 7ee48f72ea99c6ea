// A list of paths as a tree: built whole for choosing rules (`buildTree`), or lazily for a few look-ups (`NameTree`).
import { getOrCreate, lowerBound } from '../util/collections.ts';
import { joinPath, perFolder } from '../util/paths.ts';
import { escapePattern, folderPattern, type PathPattern } from './path-pattern.ts';

/** A folder or a file. With a `fold` that ignores case, `Docs/` and `docs` share a node, which is then both. */
export interface TreeNode<File> {
  readonly path: string;
  readonly children: ReadonlyMap<string, TreeNode<File>>;
  /** The files at exactly this path. */
  readonly files: readonly File[];
}

interface MutableNode<File> extends TreeNode<File> {
  children: Map<string, MutableNode<File>>;
  files: readonly File[];
}

export function buildTree<File extends { readonly path: string }>(
  files: readonly File[],
  fold: (name: string) => string = (name) => name,
): TreeNode<File> {
  // Most nodes are files, and an empty map for each would be most of the tree's memory.
  const noChildren = new Map<string, MutableNode<File>>();
  const root: MutableNode<File> = { path: '', children: noChildren, files: [] };
  const childOf = (parent: MutableNode<File>, name: string): MutableNode<File> => {
    if (parent.children === noChildren) parent.children = new Map();
    return getOrCreate(parent.children, fold(name), () => ({
      path: joinPath(parent.path, name),
      children: noChildren,
      files: [],
    }));
  };
  const placeOf = perFolder((path, nameStart) => ({
    folder: nameStart === 0 ? root : path.split('/').reduce(childOf, root),
    nameStart,
  }));
  for (const file of files) {
    const { folder, nameStart } = placeOf(file.path);
    const node = childOf(folder, file.path.slice(nameStart));
    node.files = node.files.length === 0 ? [file] : [...node.files, file];
  }
  return root;
}

export function filesUnder<File>(node: TreeNode<File>, found: File[] = []): File[] {
  found.push(...node.files);
  for (const child of node.children.values()) filesUnder(child, found);
  return found;
}

/** The pattern for a node's file, or for everything in its folder. */
export function nodePattern({ path, children }: TreeNode<unknown>): PathPattern {
  return children.size > 0 ? folderPattern(path) : escapePattern(path);
}

type Sorted = readonly string[];

/** A file or a folder among some paths. A folder's children are computed on first use. */
export class NameTree {
  readonly path: string;
  /** The paths below this one. */
  private readonly lists: Sorted[];
  private readonly fold: (name: string) => string;
  private opened: Map<string, NameTree> | undefined;

  /** Each list is sorted. Names that `fold` makes equal share a node, and it must keep their length. */
  constructor(lists: Sorted[], fold: (name: string) => string = (name) => name, path = '') {
    this.lists = lists;
    this.fold = fold;
    this.path = path;
  }

  get children(): ReadonlyMap<string, NameTree> {
    this.opened ??= this.open();
    return this.opened;
  }

  private open(): Map<string, NameTree> {
    const children = new Map<string, NameTree>();
    const start = this.path === '' ? 0 : this.path.length + 1;
    for (const list of this.lists) {
      for (let at = 0; at < list.length; at++) {
        const member = list[at] as string;
        if (member.length <= start) continue;
        const end = member.indexOf('/', start);
        const name = member.slice(start, end < 0 ? undefined : end);
        const create = (): NameTree => new NameTree([], this.fold, joinPath(this.path, name));
        const child = getOrCreate(children, this.fold(name), create);
        if (end < 0) continue;
        // Skip to the end of this child's paths. `0` is the character after `/`.
        const next = lowerBound(list, `${member.slice(0, end)}0`);
        child.lists.push(list.slice(at, next));
        at = next - 1;
      }
    }
    return children;
  }
}
