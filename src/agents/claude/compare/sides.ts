// Puts rules in the form that a comparison needs: each with an automaton for all that it matches, and each changed rule
// with the places where other rules make the change irrelevant.
import type { Direction } from '../../../model/comparison.ts';
import { isLooser, VERDICTS, type Verdict } from '../../../model/verdict.ts';
import { type Automaton, isPlainlyWithin, pathAutomaton } from '../../../patterns/automaton.ts';
import { type Glob, literalSteps } from '../../../patterns/glob.ts';
import { cachedFor } from '../../../util/collections.ts';
import { isNegation, type PathTool, type RuleList, ruleLists } from '../decide/paths.ts';
import type { Runtime } from '../decide/runtime.ts';
import { patternOf } from '../settings/path-rule.ts';
import type { ClaudeRule } from '../settings/rule.ts';

/** A rule's extent is the set of all that it matches. `automata` is undefined for a pattern that is too irregular. */
export interface Extent {
  readonly rule: ClaudeRule;
  /** Equal where two rules are known to match the same. */
  readonly key: string;
  readonly automata: readonly Automaton[] | undefined;
  /** A path rule's pattern from the disk's root, before any exception. */
  readonly glob?: Glob | undefined;
}

/** The rules that bear on one kind of call, either before or after the change. */
type Side = Readonly<Record<Verdict, readonly Extent[]>>;

/** A rule that only one side has. Any difference between two sides lies within such a rule. */
export interface Change {
  readonly extent: Extent;
  readonly verdict: Verdict;
  readonly direction: Direction;
  readonly other: Side;
  /** Where the rule changes nothing, because its own side has a stricter rule or the other side an equivalent one. */
  readonly masked: readonly Automaton[];
}

/** Builds the side before and the side after. */
export function sidesOf(
  runtimes: readonly Runtime[],
  extents: (runtime: Runtime, verdict: Verdict) => readonly Extent[],
): [Side, Side] {
  return runtimes.map((each) => ({
    allow: extents(each, 'allow'),
    ask: extents(each, 'ask'),
    deny: extents(each, 'deny'),
  })) as [Side, Side];
}

export const automataOf = cachedFor((extents: readonly Extent[]): Automaton[] => {
  const all: Automaton[] = [];
  for (const { automata } of extents) if (automata) all.push(...automata);
  return all;
});

export function changesBetween(before: Side, after: Side): Change[] {
  return [...onlyIn(before, after, false), ...onlyIn(after, before, true)];
}

function onlyIn(own: Side, other: Side, isAdded: boolean): Change[] {
  const changes: Change[] = [];
  for (const verdict of VERDICTS) {
    if (own[verdict].length === 0) continue;
    const shared = new Set(other[verdict].map(({ key }) => key));
    const changed = own[verdict].filter(({ key }) => !shared.has(key));
    if (changed.length === 0) continue;
    const stricter = VERDICTS.filter((each) => isLooser(verdict, each));
    const equals = verdict === 'allow' ? [verdict] : [verdict, ...stricter];
    const masks = [...equals.map((each) => other[each]), ...stricter.map((each) => own[each])];
    const masked = automataOf(([] as Extent[]).concat(...masks));
    const direction: Direction = isAdded === (verdict === 'allow') ? 'looser' : 'stricter';
    for (const extent of changed) changes.push({ extent, verdict, direction, other, masked });
  }
  return changes;
}

/** A quick test that the change has no effect. False means only that a search is needed. */
export function isPlainlyMasked({ extent, masked }: Change): boolean {
  return extent.automata?.every((automaton) => isPlainlyWithin(automaton, masked)) ?? false;
}

/** The other side's rules, which cut the changed rule into regions that each need an example. */
export function splitFor({ verdict, other }: Change): Automaton[][] {
  return VERDICTS.filter((each) => each !== verdict).map((each) => automataOf(other[each]));
}

export function under(base: string, glob: Glob): Glob {
  return { ...glob, steps: [...literalSteps(base), ...glob.steps] };
}

const extentsIn = cachedFor(({ base, rules }: RuleList): Extent[] => {
  const negations = rules.filter(isNegation);
  return rules
    .filter((rule) => !isNegation(rule) && patternOf(rule).line !== undefined)
    .map((rule) => {
      const patterns = [rule, ...negations.filter(({ range }) => range.offset > rule.range.offset)].map(patternOf);
      const key = `${base}\0${patterns.map(({ line }) => line).join('\0')}`;
      const [glob, ...except] = patterns.map((pattern) => pattern.glob && under(base, pattern.glob));
      const isRegular = glob && except.every((each) => each !== undefined);
      return { rule, key, glob, automata: isRegular ? [pathAutomaton(glob, except)] : undefined };
    });
});

export function extentsOf(runtime: Runtime, tools: readonly PathTool[], verdict: Verdict): readonly Extent[] {
  // With thousands of rules, `concat` is many times quicker than `flatMap`.
  return ([] as Extent[]).concat(...tools.flatMap((tool) => ruleLists(runtime, tool, verdict)).map(extentsIn));
}
