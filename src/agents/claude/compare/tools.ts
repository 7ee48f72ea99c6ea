import type { Call } from '../../../model/call.ts';
import type { ComparisonBuilder } from '../../../model/comparison.ts';
import { VERDICTS, type Verdict } from '../../../model/verdict.ts';
import { pathAutomaton, textAutomaton } from '../../../patterns/automaton.ts';
import { GAVE_UP, type RegionSearch, regions } from '../../../patterns/regions.ts';
import { literal, ONE, STAR, starPattern } from '../../../patterns/wildcard.ts';
import { type Runtime, rulesFor, toolPatterns } from '../decide/runtime.ts';
import { argumentPatterns, hostGlob, hostOfPath } from '../decide/tools.ts';
import type { ClaudeRule } from '../settings/rule.ts';
import { TOOLS } from '../settings/tools.ts';
import { changesBetween, type Extent, type Side, shapesOf, sideOf, splitFor } from './sides.ts';

/** These have calls of their own kinds. */
const MODELLED = ['Bash', 'Edit', 'Write', 'Read', 'WebFetch'];
/** Tools whose rules may name what the tool acts on. */
const TAKE_ARGUMENT = ['Agent', 'Skill', 'PowerShell'];

interface Subject {
  readonly of: RegionSearch['of'];
  readonly within: RegionSearch['within'];
  /** Where a call with no rule is decided in another way, so that an example from elsewhere does not stand for it. */
  readonly corners?: RegionSearch['within'];
  extents(runtime: Runtime, verdict: Verdict): Extent[];
  call(example: string): Call | undefined;
}

const HOSTS: Subject = {
  of: 'paths',
  within: [pathAutomaton({ steps: ['**', [STAR], literal('$')] })],
  // Documentation hosts.
  corners: [
    pathAutomaton({ steps: [literal('docs'), [STAR], [STAR]] }),
    pathAutomaton({ steps: ['**', [STAR], literal('org'), literal('$')] }),
  ],
  extents: (runtime, verdict) =>
    rulesFor(runtime, 'WebFetch', verdict).flatMap((rule) => {
      const glob = hostGlob(rule);
      return glob ? [{ rule, key: rule.text, shapes: [pathAutomaton(glob)] }] : [];
    }),
  call(example) {
    const host = hostOfPath(example);
    return host === undefined ? undefined : { kind: 'fetch', target: `https://${host}/` };
  },
};

function textExtent(rule: ClaudeRule, patterns: readonly string[]): Extent {
  return { rule, key: patterns.join('\0'), shapes: patterns.map((pattern) => textAutomaton(starPattern(pattern))) };
}

const MCP_TOOLS: Subject = {
  of: 'texts',
  within: [textAutomaton([...literal('mcp__'), ONE, STAR, ...literal('__'), ONE, STAR])],
  extents: ({ settings }, verdict) =>
    settings.rules
      .filter((rule) => rule.verdict === verdict && rule.content === undefined && /^mcp__|\*/.test(rule.tool))
      .map((rule) => textExtent(rule, toolPatterns(rule))),
  call: (target) => ({ kind: 'tool', target }),
};

function argumentsOf(tool: string): Subject {
  return {
    of: 'texts',
    within: [],
    extents: (runtime, verdict) =>
      rulesFor(runtime, tool, verdict).map((rule) => ({
        rule,
        key: rule.content ?? '',
        shapes: argumentPatterns(rule).map(textAutomaton),
      })),
    call: (example) => ({ kind: 'tool', target: `${tool}(${example.replaceAll('\\', '\\\\')})` }),
  };
}

export function compareTools(
  found: ComparisonBuilder,
  runtimes: readonly [Runtime, Runtime],
  everywhere: boolean,
): void {
  for (const subject of [HOSTS, MCP_TOOLS, ...TAKE_ARGUMENT.map(argumentsOf)]) {
    const [before, after] = runtimes.map((runtime) => sideOf((verdict) => subject.extents(runtime, verdict))) as [
      Side,
      Side,
    ];
    function* calls(searches: readonly Omit<RegionSearch, 'of'>[]): Generator<Call | typeof GAVE_UP> {
      const cornered = (subject.corners ?? []).flatMap((corner) =>
        searches.map((search) => ({ ...search, within: [...search.within, corner] })),
      );
      for (const search of [...searches, ...cornered]) {
        for (const example of regions({ ...search, of: subject.of, within: [...search.within, ...subject.within] })) {
          yield example === GAVE_UP ? example : (subject.call(example) ?? GAVE_UP);
        }
      }
    }
    for (const change of changesBetween(before, after)) {
      const { rule, shapes = [] } = change.extent;
      const searches = shapes.map((shape) => ({ within: [shape], avoid: change.masked, split: splitFor(change) }));
      found.inquire({ rule, direction: change.direction, calls: calls(searches) });
    }
    if (!everywhere) continue;
    const split = [before, after].flatMap((side) => VERDICTS.map((verdict) => shapesOf(side[verdict])));
    found.probe([...calls([{ within: [], avoid: [], split }])].filter((call) => call !== GAVE_UP));
  }
  if (!everywhere) return;
  for (const target of TOOLS.filter((tool) => !MODELLED.includes(tool))) found.probe([{ kind: 'tool', target }]);
}
