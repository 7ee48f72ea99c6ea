import { getOrCreate } from './collections.ts';
import { joinPath } from './paths.ts';

/** A folder or a file. Where names fold together, one node stands for several, and may be both. */
export interface TreeNode<File> {
  readonly path: string;
  readonly children: Map<string, TreeNode<File>>;
  /** The files at exactly this path. */
  readonly files: File[];
}

export function buildTree<File extends { readonly path: string }>(
  files: readonly File[],
  fold: (name: string) => string = (name) => name,
): TreeNode<File> {
  const root: TreeNode<File> = { path: '', children: new Map(), files: [] };
  const childOf = ({ path, children }: TreeNode<File>, name: string): TreeNode<File> =>
    getOrCreate(children, fold(name), () => ({ path: joinPath(path, name), children: new Map(), files: [] }));
  // Files of one folder mostly come together.
  let [folder, parent] = ['', root];
  for (const file of files) {
    const start = file.path.lastIndexOf('/') + 1;
    if (start !== folder.length || !file.path.startsWith(folder)) {
      folder = file.path.slice(0, start);
      parent = folder.split('/').slice(0, -1).reduce(childOf, root);
    }
    childOf(parent, file.path.slice(start)).files.push(file);
  }
  return root;
}

export function filesUnder<File>(node: TreeNode<File>, found: File[] = []): File[] {
  found.push(...node.files);
  for (const child of node.children.values()) filesUnder(child, found);
  return found;
}
