import { getOrCreate } from './collections.ts';
import { ANY_FOLDERS, type Glob, matchDepths } from './glob.ts';
import { literalText } from './wildcard.ts';

interface Item<Value> {
  readonly glob: Glob;
  readonly value: Value;
  readonly order: number;
}

interface Branch<Value> {
  readonly below: Map<string, Branch<Value>>;
  readonly items: Item<Value>[];
}

export interface GlobMatch<Value> {
  readonly value: Value;
  readonly depths: readonly number[];
}

/** Files globs under their leading plain names, so that a path meets only those that can match it. */
export function indexGlobs<Value>(
  globs: Iterable<readonly [Glob, Value]>,
): (names: readonly string[]) => GlobMatch<Value>[] {
  const newBranch = (): Branch<Value> => ({ below: new Map(), items: [] });
  const root = newBranch();
  let order = 0;
  for (const [glob, value] of globs) {
    let branch = root;
    for (const step of glob.steps) {
      const name = step === ANY_FOLDERS ? undefined : literalText(step);
      if (name === undefined) break;
      branch = getOrCreate(branch.below, name, newBranch);
    }
    branch.items.push({ glob, value, order: order++ });
  }
  return (names) => {
    const matches: (GlobMatch<Value> & { order: number })[] = [];
    let branch: Branch<Value> | undefined = root;
    for (let depth = 0; branch; branch = branch.below.get(names[depth++] ?? '/')) {
      for (const item of branch.items) {
        const depths = matchDepths(item.glob, names);
        if (depths.length > 0) matches.push({ value: item.value, depths, order: item.order });
      }
    }
    return matches.length > 1 ? matches.sort((a, b) => a.order - b.order) : matches;
  };
}
