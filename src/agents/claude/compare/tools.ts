// Searches for a fetch or a tool call that two sets of rules decide differently.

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
import { automataOf, changesBetween, type Extent, sidesOf, splitFor } from './sides.ts';

/** These tools have their own kinds of call, so they are not tried as a `tool` call. */
const MODELLED = ['Bash', 'Edit', 'Write', 'Read', 'WebFetch'];
/** Tools whose rules may name what the tool acts on. */
const TAKE_ARGUMENT = ['Agent', 'Skill', 'PowerShell'];

/** A family of calls that rules match by one pattern language: hosts, MCP tool names, or one tool's argument. */
interface CallFamily {
  readonly of: RegionSearch['of'];
  readonly within: RegionSearch['within'];
  /** Where Claude Code has another default, so that these calls need an example of their own. */
  readonly specialCases?: RegionSearch['within'];
  extents(runtime: Runtime, verdict: Verdict): Extent[];
  call(example: string): Call | undefined;
}

const HOSTS: CallFamily = {
  of: 'paths',
  within: [pathAutomaton({ steps: ['**', [STAR], literal('$')] })],
  // Documentation hosts.
  specialCases: [
    pathAutomaton({ steps: [literal('docs'), [STAR], [STAR]] }),
    pathAutomaton({ steps: ['**', [STAR], literal('org'), literal('$')] }),
  ],
  extents: (runtime, verdict) =>
    rulesFor(runtime, 'WebFetch', verdict).flatMap((rule) => {
      const glob = hostGlob(rule);
      return glob ? [{ rule, key: rule.text, automata: [pathAutomaton(glob)] }] : [];
    }),
  call(example) {
    const host = hostOfPath(example);
    return host === undefined ? undefined : { kind: 'fetch', target: `https://${host}/` };
  },
};

function textExtent(rule: ClaudeRule, patterns: readonly string[]): Extent {
  return { rule, key: patterns.join('\0'), automata: patterns.map((pattern) => textAutomaton(starPattern(pattern))) };
}

const MCP_TOOLS: CallFamily = {
  of: 'texts',
  within: [textAutomaton([...literal('mcp__'), ONE, STAR, ...literal('__'), ONE, STAR])],
  extents: ({ settings }, verdict) =>
    settings.rules
      .filter((rule) => rule.verdict === verdict && rule.content === undefined && /^mcp__|\*/.test(rule.tool))
      .map((rule) => textExtent(rule, toolPatterns(rule))),
  call: (target) => ({ kind: 'tool', target }),
};

function argumentsOf(tool: string): CallFamily {
  return {
    of: 'texts',
    within: [],
    extents: (runtime, verdict) =>
      rulesFor(runtime, tool, verdict).map((rule) => ({
        rule,
        key: rule.content ?? '',
        automata: argumentPatterns(rule).map(textAutomaton),
      })),
    call: (example) => ({ kind: 'tool', target: `${tool}(${example.replaceAll('\\', '\\\\')})` }),
  };
}

export function compareTools(
  found: ComparisonBuilder,
  runtimes: readonly [Runtime, Runtime],
  defaultsDiffer: boolean,
): void {
  for (const family of [HOSTS, MCP_TOOLS, ...TAKE_ARGUMENT.map(argumentsOf)]) {
    const [before, after] = sidesOf(runtimes, family.extents);
    function* calls(searches: readonly Omit<RegionSearch, 'of'>[]): Generator<Call | typeof GAVE_UP> {
      const inSpecialCases = (family.specialCases ?? []).flatMap((special) =>
        searches.map((search) => ({ ...search, within: [...search.within, special] })),
      );
      for (const search of [...searches, ...inSpecialCases]) {
        for (const example of regions({ ...search, of: family.of, within: [...search.within, ...family.within] })) {
          yield example === GAVE_UP ? example : (family.call(example) ?? GAVE_UP);
        }
      }
    }
    for (const change of changesBetween(before, after)) {
      const { rule, automata = [] } = change.extent;
      const searches = automata.map((automaton) => ({
        within: [automaton],
        avoid: change.masked,
        split: splitFor(change),
      }));
      found.inquire({ rule, direction: change.direction, calls: calls(searches) });
    }
    if (!defaultsDiffer) continue;
    const split = [before, after].flatMap((side) => VERDICTS.map((verdict) => automataOf(side[verdict])));
    found.probe([...calls([{ within: [], avoid: [], split }])].filter((call) => call !== GAVE_UP));
  }
  if (!defaultsDiffer) return;
  for (const target of TOOLS.filter((tool) => !MODELLED.includes(tool))) found.probe([{ kind: 'tool', target }]);
}
