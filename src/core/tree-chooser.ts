// Chooses where in a folder tree to put rules: a knapsack on the tree. A rule changes the state of everything
// below it, each file is worth something in each state, and the best total within the budget wins.
import { getOrCreate } from './collections.ts';
import type { TreeNode } from './file-tree.ts';

export interface Move<State> {
  readonly to: State;
  /** How much of the budget the rule takes. */
  readonly cost: number;
  /** Breaks ties between choices that serve the files equally well. */
  readonly bonus: number;
}

export interface Game<File, State> {
  readonly start: State;
  /** The rules that the agent can put on this node. */
  moves(node: TreeNode<File>, state: State): readonly Move<State>[];
  /** The state below a folder that gets no rule. By default its parent's. */
  inherit?(state: State): State;
  /** Undefined where the file must not end up in this state. */
  worth(file: File, state: State): number | undefined;
}

export interface Choice<File, State> {
  readonly node: TreeNode<File>;
  readonly state: State;
}

type Choices<File, State> = Choice<File, State> | readonly [Choices<File, State>, Choices<File, State>] | undefined;

interface Option<File, State> {
  readonly cost: number;
  readonly worth: number;
  readonly choices: Choices<File, State>;
}

/** Outer rules come first. Undefined where no choice within the budget gives every file a state that it may have. */
export function chooseRules<File, State>(
  root: TreeNode<File>,
  game: Game<File, State>,
  budget: number,
): Choice<File, State>[] | undefined {
  /** By rising cost, each worth more than the one before. */
  type Options = readonly Option<File, State>[];

  function best(options: Option<File, State>[]): Options {
    const kept: Option<File, State>[] = [];
    for (const option of options.sort((a, b) => a.cost - b.cost || b.worth - a.worth)) {
      if (option.cost <= budget && option.worth > (kept.at(-1)?.worth ?? -Infinity) + 1e-9) kept.push(option);
    }
    return budget === Infinity ? kept.slice(-1) : kept;
  }

  function combine(first: Options, second: Options): Options {
    const byCost = new Map<number, Option<File, State>>();
    for (const a of first) {
      for (const b of second) {
        const [cost, worth] = [a.cost + b.cost, a.worth + b.worth];
        if (cost > budget) break;
        if (worth <= (byCost.get(cost)?.worth ?? -Infinity)) continue;
        byCost.set(cost, {
          cost,
          worth,
          choices: a.choices && b.choices ? [a.choices, b.choices] : (a.choices ?? b.choices),
        });
      }
    }
    return best([...byCost.values()]);
  }

  /** Returns the node's options in any state that it inherits. Each is worked out once, and only if asked for. */
  function solver(node: TreeNode<File>): (inherited: State) => Options {
    const children = [...node.children.values()].map(solver);
    const below = new Map<State, Options>();
    const optionsBelow = (state: State): Options =>
      getOrCreate(below, state, () => {
        let worth = 0;
        for (const file of node.files) worth += game.worth(file, state) ?? -Infinity;
        if (worth === -Infinity) return [];
        const parts = [[{ cost: 0, worth, choices: undefined }], ...children.map((child) => child(state))];
        return combineAll(parts, combine);
      });
    return (inherited) =>
      best([
        ...optionsBelow(game.inherit?.(inherited) ?? inherited),
        ...game.moves(node, inherited).flatMap(({ to, cost, bonus }) =>
          optionsBelow(to).map(
            (option): Option<File, State> => ({
              cost: option.cost + cost,
              worth: option.worth + bonus,
              choices: [{ node, state: to }, option.choices],
            }),
          ),
        ),
      ]);
  }

  const winner = solver(root)(game.start).at(-1);
  return winner && flatten(winner.choices);
}

/** In halves, so that a folder of many files builds no long chain. */
function combineAll<Part>(parts: readonly Part[], combine: (first: Part, second: Part) => Part): Part {
  if (parts.length === 1) return parts[0] as Part;
  const middle = parts.length >> 1;
  return combine(combineAll(parts.slice(0, middle), combine), combineAll(parts.slice(middle), combine));
}

function flatten<File, State>(choices: Choices<File, State>, found: Choice<File, State>[] = []): Choice<File, State>[] {
  if (choices && 'node' in choices) found.push(choices);
  else for (const part of choices ?? []) flatten(part, found);
  return found;
}

/**
 * Every rule costs a little, so that none is written for nothing. A folder beats a file, since its new files match
 * too, and a higher folder a lower one. A grant does not climb into a folder that holds nothing else, and two
 * separate rules beat one with an exception cut out of it.
 */
export function placementBonus(node: TreeNode<unknown>, isGrant: boolean, isException: boolean): number {
  const isCorridor = node.children.size === 1 && [...node.children.values()].every(({ children }) => children.size > 0);
  const depth = Math.min(node.path.split('/').length, 10);
  const place = node.children.size === 0 || (isGrant && isCorridor) ? 0.5 : 0.25 + 0.02 * depth;
  return -place - (isException ? 0.25 : 0);
}
