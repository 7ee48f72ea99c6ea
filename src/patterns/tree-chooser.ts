// Chooses where in a folder tree to put rules: a knapsack on the tree. A rule changes the state of everything
// below it, each file is worth something in each state, and the best total within the budget wins.
import type { TreeNode } from './file-tree.ts';

export interface Move<State> {
  readonly to: State;
  /** How much of the budget the rule takes: a whole number. */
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

const NO_OPTIONS: readonly never[] = [];

/** Outer rules come first. Undefined where no choice within the budget gives every file a state that it may have. */
export function chooseRules<File, State>(
  root: TreeNode<File>,
  game: Game<File, State>,
  budget: number,
): Choice<File, State>[] | undefined {
  /** By rising cost, each worth more than the one before. */
  type Options = readonly Option<File, State>[];

  /** Whether a dearer option is worth keeping after these. */
  function improves(kept: Options, worth: number): boolean {
    return kept.length === 0 || worth > (kept[kept.length - 1] as Option<File, State>).worth + 1e-9;
  }

  function trimmed(kept: Options): Options {
    return budget === Infinity && kept.length > 1 ? kept.slice(-1) : kept;
  }

  /** Goes on through `options` until one comes after this cost and worth, and returns its index. */
  function keepUpTo(cost: number, worth: number, options: Options, start: number, kept: Option<File, State>[]): number {
    for (let index = start; index < options.length; index++) {
      const option = options[index] as Option<File, State>;
      if (option.cost > cost || (option.cost === cost && option.worth < worth)) return index;
      if (improves(kept, option.worth)) kept.push(option);
    }
    return options.length;
  }

  /** The best of two lists, where the second one's options all take a rule on the node. At a tie the first wins. */
  function withMove(first: Options, second: Options, node: TreeNode<File>, move: Move<State>): Options {
    const best = second[second.length - 1];
    // Most rules on a file gain nothing over what it has for free.
    if (!best || (first[0] && first[0].cost < move.cost && first[0].worth >= best.worth + move.bonus)) return first;
    const kept: Option<File, State>[] = [];
    const choice = { node, state: move.to };
    let index = 0;
    for (const option of second) {
      const cost = option.cost + move.cost;
      const worth = option.worth + move.bonus;
      if (cost > budget) break;
      index = keepUpTo(cost, worth, first, index, kept);
      if (improves(kept, worth))
        kept.push({ cost, worth, choices: option.choices ? [choice, option.choices] : choice });
    }
    keepUpTo(Infinity, 0, first, index, kept);
    return kept;
  }

  function joined(a: Option<File, State>, b: Option<File, State>): Option<File, State> {
    const choices = a.choices && b.choices ? ([a.choices, b.choices] as const) : (a.choices ?? b.choices);
    return { cost: a.cost + b.cost, worth: a.worth + b.worth, choices };
  }

  // The best pair at each cost, which `combine` finds before it builds any option.
  const worthAt: number[] = [];
  const firstAt: number[] = [];
  const secondAt: number[] = [];

  function combine(first: Options, second: Options): Options {
    const a = first[first.length - 1];
    const b = second[second.length - 1];
    if (!a || !b) return NO_OPTIONS;
    if (budget === Infinity || first.length + second.length === 2)
      return a.cost + b.cost > budget ? [] : [joined(a, b)];
    const most = Math.min(budget, a.cost + b.cost);
    for (let at = 0; at <= most; at++) {
      worthAt[at] = -Infinity;
      firstAt[at] = 0;
      secondAt[at] = 0;
    }
    for (let i = 0; i < first.length; i++) {
      const { cost, worth } = first[i] as Option<File, State>;
      for (let j = 0; j < second.length; j++) {
        const other = second[j] as Option<File, State>;
        const at = cost + other.cost;
        if (at > most) break;
        if (worth + other.worth <= (worthAt[at] as number)) continue;
        worthAt[at] = worth + other.worth;
        firstAt[at] = i;
        secondAt[at] = j;
      }
    }
    const kept: Option<File, State>[] = [];
    for (let at = 0; at <= most; at++) {
      if (worthAt[at] === -Infinity || !improves(kept, worthAt[at] as number)) continue;
      kept.push(
        joined(
          first[firstAt[at] as number] as Option<File, State>,
          second[secondAt[at] as number] as Option<File, State>,
        ),
      );
    }
    return kept;
  }

  /** The node's options in each of the states that it may inherit. Those below it are worked out once for each state. */
  function solve(node: TreeNode<File>, inherited: readonly State[]): Options[] {
    const moves = inherited.map((state) => game.moves(node, state));
    const states: State[] = [];
    const worths: number[] = [];
    const consider = (state: State): void => {
      if (states.includes(state)) return;
      let worth = 0;
      for (const file of node.files) worth += game.worth(file, state) ?? -Infinity;
      if (worth === -Infinity) return;
      states.push(state);
      worths.push(worth);
    };
    const unruled = game.inherit ? inherited.map((state) => game.inherit?.(state) ?? state) : inherited;
    for (const state of unruled) consider(state);
    for (const each of moves) for (const { to } of each) consider(to);

    const children: Options[][] = [];
    for (const child of node.children.values()) children.push(solve(child, states));
    const below = worths.map((worth, index): Options => {
      if (budget < 0 || children.some((child) => child[index]?.length === 0)) return NO_OPTIONS;
      const own = [{ cost: 0, worth, choices: undefined }];
      return children.length === 0
        ? own
        : combineAll([own, ...children.map((child) => child[index] as Options)], combine);
    });
    const optionsBelow = (state: State): Options =>
      states.includes(state) ? (below[states.indexOf(state)] as Options) : NO_OPTIONS;
    return moves.map((each, index) => {
      let options = optionsBelow(unruled[index] as State);
      for (const move of each) options = withMove(options, optionsBelow(move.to), node, move);
      return trimmed(options);
    });
  }

  const winner = solve(root, [game.start])[0]?.at(-1);
  return winner && flatten(winner.choices);
}

/** In halves, so that a folder of many files builds no long chain. */
function combineAll<Part>(
  parts: readonly Part[],
  combine: (first: Part, second: Part) => Part,
  start = 0,
  end = parts.length,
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
 * Every rule costs a little, so that none is written for nothing. A folder beats a file, since its new files match
 * too, and a higher folder a lower one. A grant does not climb into a folder that holds nothing else, and two
 * separate rules beat one with an exception cut out of it.
 */
export function placementBonus(node: TreeNode<unknown>, isGrant: boolean, isException: boolean): number {
  const exception = isException ? 0.25 : 0;
  if (node.children.size === 0) return -0.5 - exception;
  const isCorridor = node.children.size === 1 && [...node.children.values()].every(({ children }) => children.size > 0);
  const depth = Math.min(node.path.split('/').length, 10);
  const place = isGrant && isCorridor ? 0.5 : 0.25 + 0.02 * depth;
  return -place - exception;
}
