import type { Direction } from '../../../model/comparison.ts';
import { isLooser, VERDICTS, type Verdict } from '../../../model/verdict.ts';
import { type Automaton, isPlainlyWithin, pathAutomaton } from '../../../patterns/automaton.ts';
import { type Glob, literalSteps } from '../../../patterns/glob.ts';
import { cachedFor, getOrCreate } from '../../../util/collections.ts';
import { isNegation, type PathTool, type RuleList, ruleLists } from '../decide/paths.ts';
import type { Runtime } from '../decide/runtime.ts';
import { patternOf } from '../settings/path-rule.ts';
import type { ClaudeRule } from '../settings/rule.ts';

/** A rule with all that it matches. Without shapes, that cannot be reasoned about. */
export interface Extent {
  readonly rule: ClaudeRule;
  /** Equal where two rules are known to match the same. */
  readonly key: string;
  readonly shapes: readonly Automaton[] | undefined;
  /** A path rule's pattern from the disk's root, before any exception. */
  readonly glob?: Glob | undefined;
}

/** The rules of one of the two settings that bear on one kind of call. */
export type Side = Readonly<Record<Verdict, readonly Extent[]>>;

/** A rule that only one side has. Any difference between two sides lies within such a rule. */
export interface Change {
  readonly extent: Extent;
  readonly verdict: Verdict;
  readonly direction: Direction;
  readonly other: Side;
  /** Where the rule changes nothing: its own side has a stricter rule, or the other side has its equal. */
  readonly masked: readonly Automaton[];
}

export function sideOf(extentsOf: (verdict: Verdict) => readonly Extent[]): Side {
  return { allow: extentsOf('allow'), ask: extentsOf('ask'), deny: extentsOf('deny') };
}

export const shapesOf = cachedFor((extents: readonly Extent[]): Automaton[] => {
  const all: Automaton[] = [];
  for (const { shapes } of extents) if (shapes) all.push(...shapes);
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
    const masked = shapesOf(([] as Extent[]).concat(...masks));
    const direction: Direction = isAdded === (verdict === 'allow') ? 'looser' : 'stricter';
    for (const extent of changed) changes.push({ extent, verdict, direction, other, masked });
  }
  return changes;
}

/** Whether the change is seen to change nothing, with no search. */
export function isPlainlyMasked({ extent, masked }: Change): boolean {
  return extent.shapes?.every((shape) => isPlainlyWithin(shape, masked)) ?? false;
}

/** What tells apart the calls, within a changed rule, that the other side decides differently. */
export function splitFor({ verdict, other }: Change): Automaton[][] {
  return VERDICTS.filter((each) => each !== verdict).map((each) => shapesOf(other[each]));
}
// What Claude Code's path rules match, in the form that `compare` reasons about.

export function under(base: string, glob: Glob): Glob {
  return { ...glob, steps: [...literalSteps(base), ...glob.steps] };
}

const extentCache = cachedFor((_: ClaudeRule) => new Map<string, Extent>());

const extentsIn = cachedFor(({ base, rules }: RuleList): Extent[] => {
  const negations = rules.filter(isNegation);
  return rules
    .filter((rule) => !isNegation(rule) && patternOf(rule).line !== undefined)
    .map((rule) => {
      const patterns = [rule, ...negations.filter(({ range }) => range.offset > rule.range.offset)].map(patternOf);
      const key = `${base}\0${patterns.map(({ line }) => line).join('\0')}`;
      return getOrCreate(extentCache(rule), key, () => {
        const [glob, ...except] = patterns.map((pattern) => pattern.glob && under(base, pattern.glob));
        const isRegular = glob && except.every((each) => each !== undefined);
        return { rule, key, glob, shapes: isRegular ? [pathAutomaton(glob, except)] : undefined };
      });
    });
});

export function extentsOf(runtime: Runtime, tools: readonly PathTool[], verdict: Verdict): readonly Extent[] {
  let extents: Extent[] = [];
  for (const tool of tools) {
    for (const list of ruleLists(runtime, tool, verdict)) extents = extents.concat(extentsIn(list));
  }
  return extents;
}
