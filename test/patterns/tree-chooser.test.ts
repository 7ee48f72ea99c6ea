import fc from 'fast-check';
import { expect, test } from 'vitest';
import { buildTree } from '../../src/patterns/file-tree.ts';
import { chooseRules } from '../../src/patterns/tree-chooser.ts';

const STATES = [0, 1, 2];
const perState = (value) => fc.tuple(value, value, value);
const file = fc.record({
  path: fc.constantFrom('a', 'b', 'a/a', 'a/b', 'a/a/a', 'b/a'),
  worth: perState(fc.option(fc.integer({ min: -3, max: 9 }), { nil: undefined, freq: 6 })),
});
const move = fc.record({ to: fc.constantFrom(...STATES), cost: fc.nat(2), bonus: fc.constantFrom(0, -0.25, -0.5) });
const moves = perState(fc.uniqueArray(move, { selector: ({ to }) => to }));

/** The cost and worth of every way to place rules at and below a node. */
function everyOutcome(node, game, inherited, movesAt = game.moves, mayStay = () => true) {
  const stay = mayStay(node) ? [{ to: inherited, cost: 0, bonus: 0 }] : [];
  return [...stay, ...movesAt(node, inherited)].flatMap(({ to, cost, bonus }) => {
    const worth = node.files.reduce((sum, each) => sum + (game.worth(each, to) ?? -Infinity), bonus);
    return [...node.children.values()].reduce(
      (outcomes, child) =>
        everyOutcome(child, game, to, movesAt, mayStay).flatMap((a) =>
          outcomes.map((b) => ({ cost: a.cost + b.cost, worth: a.worth + b.worth })),
        ),
      [{ cost, worth }],
    );
  });
}

test('the chosen rules are worth as much as the best of all placements within the budget', () => {
  const budgets = fc.constantFrom(0, 1, 2, 3, 5, Infinity);
  const property = fc.property(fc.array(file, { maxLength: 6 }), moves, budgets, (files, legal, budget) => {
    const root = buildTree(files);
    const game = { start: 0, moves: (_, state) => legal[state], worth: ({ worth }, state) => worth[state] };
    const best = everyOutcome(root, game, 0).reduce(
      (most, { cost, worth }) => (cost <= budget ? Math.max(most, worth) : most),
      -Infinity,
    );
    const choices = chooseRules(root, game, budget);
    expect(choices === undefined).toBe(best === -Infinity);
    if (!choices) return;

    const chosen = new Map(choices.map(({ node, state }) => [node, state]));
    const chosenMove = (node, state) => legal[state].filter(({ to }) => to === chosen.get(node));
    const [outcome] = everyOutcome(root, game, 0, chosenMove, (node) => !chosen.has(node));
    expect(outcome.worth).toBeCloseTo(best);
    expect(outcome.cost).toBeLessThanOrEqual(budget);
    const paths = choices.map(({ node }) => node.path);
    expect(paths.filter((path, at) => paths.slice(0, at).some((each) => each.startsWith(`${path}/`)))).toEqual([]);
  });
  fc.assert(property, { numRuns: 500 });
});
