// Chooses where in a folder tree to put rules: a knapsack on the tree. A rule changes the state of everything
// below it, each file is worth something in each state, and the best total within the budget wins.
import type { TreeNode } from './file-tree.ts';

/** A rule that could be put on a node. */
export interface Move<State> {
  readonly to: State;
  /** How much of the budget the rule takes: a whole number. */
  readonly cost: number;
  /** Breaks ties between choices that serve the files equally well. */
  readonly bonus: number;
}

/** A state is what the rules above a node leave in force there, such as a verdict. */
export interface PlacementProblem<File, State> {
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

/** A tree of choices, so that joining two options copies nothing. */
type Choices<File, State> = Choice<File, State> | readonly [Choices<File, State>, Choices<File, State>] | undefined;

const NO_OPTIONS: readonly never[] = [];

/** Outer rules come first. Undefined where no choice within the budget gives every file a state that it may have. */
export function chooseRules<File, State>(
  root: TreeNode<File>,
  problem: PlacementProblem<File, State>,
  budget: number,
): Choice<File, State>[] | undefined {
  interface Option {
    readonly cost: number;
    readonly worth: number;
    readonly choices: Choices<File, State>;
  }
  /** A Pareto front: the options by rising cost, each worth more than the one before. */
  type Options = readonly Option[];

  /** Whether a costlier option is worth more than all that are kept so far. */
  function improves(kept: Options, worth: number): boolean {
    return kept.length === 0 || worth > (kept[kept.length - 1] as Option).worth + 1e-9;
  }

  /** Copies `options` from `start` to `kept` while they sort before this cost and worth. Returns the index reached. */
  function copyUpTo(cost: number, worth: number, options: Options, start: number, kept: Option[]): number {
    for (let index = start; index < options.length; index++) {
      const option = options[index] as Option;
      if (option.cost > cost || (option.cost === cost && option.worth < worth)) return index;
      if (improves(kept, option.worth)) kept.push(option);
    }
    return options.length;
  }

  /** The best of two lists, where the second one's options all take a rule on the node. At a tie the first wins. */
  function withMove(first: Options, second: Options, node: TreeNode<File>, move: Move<State>): Options {
    const best = second[second.length - 1];
    // Shortcut: most rules on a file are worth no more than leaving it without one.
    if (!best || (first[0] && first[0].cost < move.cost && first[0].worth >= best.worth + move.bonus)) return first;
    const kept: Option[] = [];
    const choice = { node, state: move.to };
    let index = 0;
    for (const option of second) {
      const cost = option.cost + move.cost;
      const worth = option.worth + move.bonus;
      if (cost > budget) break;
      index = copyUpTo(cost, worth, first, index, kept);
      if (improves(kept, worth))
        kept.push({ cost, worth, choices: option.choices ? [choice, option.choices] : choice });
    }
    copyUpTo(Infinity, 0, first, index, kept);
    return kept;
  }

  function joined(a: Option, b: Option): Option {
    const choices = a.choices && b.choices ? ([a.choices, b.choices] as const) : (a.choices ?? b.choices);
    return { cost: a.cost + b.cost, worth: a.worth + b.worth, choices };
  }

  /** The best ways to split the budget between two subtrees. */
  function combine(first: Options, second: Options): Options {
    const [a, b] = [first.at(-1), second.at(-1)];
    if (!a || !b) return NO_OPTIONS;
    if (budget === Infinity) return [joined(a, b)];
    const bestByCost = new Array<Option | undefined>(Math.min(budget, a.cost + b.cost) + 1);
    for (const one of first) {
      for (const other of second) {
        const cost = one.cost + other.cost;
        if (cost > budget) break;
        if (one.worth + other.worth > (bestByCost[cost]?.worth ?? -Infinity)) bestByCost[cost] = joined(one, other);
      }
    }
    const kept: Option[] = [];
    for (const option of bestByCost) if (option && improves(kept, option.worth)) kept.push(option);
    return kept;
  }

  /** The node's options in each of the states that it may inherit. Those below it are worked out once for each state. */
  function solve(node: TreeNode<File>, inherited: readonly State[]): Options[] {
    const moves = inherited.map((state) => problem.moves(node, state));
    const states: State[] = [];
    const worths: number[] = [];
    const consider = (state: State): void => {
      if (states.includes(state)) return;
      let worth = 0;
      for (const file of node.files) worth += problem.worth(file, state) ?? -Infinity;
      if (worth === -Infinity) return;
      states.push(state);
      worths.push(worth);
    };
    const withoutRule = problem.inherit ? inherited.map((state) => problem.inherit?.(state) ?? state) : inherited;
    for (const state of withoutRule) consider(state);
    for (const each of moves) for (const { to } of each) consider(to);

    const children: Options[][] = [];
    for (const child of node.children.values()) children.push(solve(child, states));
    const below = worths.map((worth, index): Options => {
      const parts: Options[] = [[{ cost: 0, worth, choices: undefined }]];
      for (const child of children) parts.push(child[index] as Options);
      return budget < 0 ? NO_OPTIONS : combineAll(parts, combine, 0, parts.length);
    });
    const optionsBelow = (state: State): Options =>
      states.includes(state) ? (below[states.indexOf(state)] as Options) : NO_OPTIONS;
    return moves.map((each, index) => {
      let options = optionsBelow(withoutRule[index] as State);
      for (const move of each) options = withMove(options, optionsBelow(move.to), node, move);
      return budget === Infinity ? options.slice(-1) : options;
    });
  }

  const winner = solve(root, [problem.start])[0]?.at(-1);
  return winner && flatten(winner.choices);
}

/** Combines by halves, so that a folder of many files builds no long chain of choices. */
function combineAll<Part>(
  parts: readonly Part[],
  combine: (a: Part, b: Part) => Part,
  start: number,
  end: number,
): Part {
  if (end - start === 1) return parts[start] as Part;
  const middle = (start + end) >> 1;
  return combine(combineAll(parts, combine, start, middle), combineAll(parts, combine, middle, end));
}

function flatten<File, State>(choices: Choices<File, State>, found: Choice<File, State>[] = []): Choice<File, State>[] {
  if (choices && 'node' in choices) found.push(choices);
  else for (const part of choices ?? []) flatten(part, found);
  return found;
}

/**
 * The tie-breaker for a rule on a node. It is always negative, so that no rule is written for nothing. A folder beats a
 * file, since its new files match too, and a higher folder beats a lower one. But an allow gains nothing by moving up
 * to a folder whose only child is another folder, and two separate rules beat one with an exception.
 */
export function placementBonus(node: TreeNode<unknown>, isGrant: boolean, isException: boolean): number {
  const exception = isException ? 0.25 : 0;
  if (node.children.size === 0) return -0.5 - exception;
  const hasOnlyOneFolder =
    node.children.size === 1 && [...node.children.values()].every(({ children }) => children.size > 0);
  const depth = Math.min(node.path.split('/').length, 10);
  const place = isGrant && hasOnlyOneFolder ? 0.5 : 0.25 + 0.02 * depth;
  return -place - exception;
}
