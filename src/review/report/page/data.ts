// The report's data, and its files arranged as a tree.

import { getOrCreate, sumOf } from '../../../util/collections.ts';
import type { ReportData, ReportFile, Ruling, Rulings } from '../types.ts';

export const data: ReportData = JSON.parse(document.getElementById('data')?.textContent ?? '');

export function rulingOf(rulings: Rulings, agent: number): Ruling {
  return data.rulings[rulings[agent] as number] as Ruling;
}

export interface Item {
  name: string;
  path: string;
  parent: Item | undefined;
  children: Item[];
  /** The file itself, or every file below the folder. */
  readonly files: ReportFile[];
  readonly file?: ReportFile;
  weight: number;
}

/** Bounded, so that no lockfile or picture crowds out the code, and an empty file still shows. */
function weightOf({ bytes, kind }: ReportFile): number {
  return Math.max(600, Math.min(bytes, kind === 'source' || kind === 'test' ? 30_000 : 4000));
}

export const root: Item = { name: data.name, path: '', parent: undefined, children: [], files: [], weight: 0 };
const byPath = new Map([['', root]]);

function add(parent: Item, name: string, file?: ReportFile): Item {
  const path = parent === root ? name : `${parent.path}/${name}`;
  const item = { name, path, parent, children: [], files: file ? [file] : [], file, weight: 0 };
  parent.children.push(item);
  return item;
}

/** Weighs and sorts, and joins a folder with its only subfolder. */
function finish(item: Item): void {
  while (item !== root && item.children.length === 1 && !item.children[0]?.file) {
    const { name, path, children } = item.children[0] as Item;
    Object.assign(item, { name: `${item.name}/${name}`, path, children });
    byPath.set(path, item);
  }
  for (const child of item.children) {
    child.parent = item;
    finish(child);
  }
  item.weight = item.file ? weightOf(item.file) : sumOf(item.children, ({ weight }) => weight);
  item.children.sort((a, b) => b.weight - a.weight);
}

export const leaves: readonly Item[] = data.files.map((file) => {
  const names = file.path.split('/');
  let folder = root;
  root.files.push(file);
  for (const name of names.slice(0, -1)) {
    const parent = folder;
    folder = getOrCreate(byPath, parent === root ? name : `${parent.path}/${name}`, () => add(parent, name));
    folder.files.push(file);
  }
  const leaf = add(folder, names.at(-1) ?? '', file);
  getOrCreate(byPath, file.path, () => leaf);
  return leaf;
});
finish(root);

export function itemAt(path: string): Item | undefined {
  return byPath.get(path);
}

export function pathFromRoot(item: Item): Item[] {
  return item.parent ? [...pathFromRoot(item.parent), item] : [item];
}
