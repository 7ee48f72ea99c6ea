import { getOrCreate } from './collections.ts';
import { joinPath } from './paths.ts';

/** A file or a folder among some paths. A folder is opened only when someone looks into it. */
export class NameTree {
  readonly path: string;
  /** The paths at or below this one. */
  private readonly members: string[];
  private readonly fold: (name: string) => string;
  private opened: Map<string, NameTree> | undefined;

  /** Names that `fold` makes equal share a node. It must keep their length. */
  constructor(members: string[], fold: (name: string) => string = (name) => name, path = '') {
    this.members = members;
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
    let last: { name: string; node: NameTree } | undefined;
    for (const member of this.members) {
      if (member.length <= start) continue;
      const end = member.indexOf('/', start);
      const name = member.slice(start, end < 0 ? undefined : end);
      if (last?.name !== name) {
        const create = (): NameTree => new NameTree([], this.fold, joinPath(this.path, name));
        last = { name, node: getOrCreate(children, this.fold(name), create) };
      }
      last.node.members.push(member);
    }
    return children;
  }
}
