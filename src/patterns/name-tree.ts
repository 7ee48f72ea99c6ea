import { getOrCreate, lowerBound } from '../util/collections.ts';
import { joinPath } from '../util/paths.ts';

type Sorted = readonly string[];

/** A file or a folder among some paths. A folder is opened only when someone looks into it. */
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
        // `0` is the character after `/`.
        const next = lowerBound(list, `${member.slice(0, end)}0`);
        child.lists.push(list.slice(at, next));
        at = next - 1;
      }
    }
    return children;
  }
}
