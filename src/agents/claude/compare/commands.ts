import { bash, type Call } from '../../../model/call.ts';
import type { ComparisonBuilder } from '../../../model/comparison.ts';
import { textAutomaton } from '../../../patterns/automaton.ts';
import { GAVE_UP, regions } from '../../../patterns/regions.ts';
import { exampleOf } from '../../../patterns/wildcard.ts';
import { cachedFor } from '../../../util/collections.ts';
import { type Runtime, rulesFor, wholeToolRules } from '../decide/runtime.ts';
import { deniesReads } from '../decide/shell/files.ts';
import { settingList } from '../settings/index.ts';
import { type ClaudeRule, commandPattern } from '../settings/rule.ts';
import { changesBetween, type Extent, sideOf, splitFor } from './sides.ts';

/** One of each kind that a mode, a sandbox or a bare `Bash` rule treats in its own way. */
const ORDINARY_COMMANDS = ['make', 'x', 'ls', 'touch x', 'rm x', 'cat /x', 'x $(y)'];

/** These ask wherever there is a Read deny at all, since their files cannot be checked against it. */
const UNCHECKED_READS = ['ls | xargs cat', 'cd x && cat y', 'cd x && head y'];

const extentOf = cachedFor((rule: ClaudeRule): Extent => {
  const { forms } = commandPattern(rule.content ?? '');
  return { rule, key: rule.content ?? '', shapes: forms.map(textAutomaton) };
});

function examplesOf(content = ''): Call[] {
  return commandPattern(content)
    .forms.map((form) => exampleOf(form))
    .sort((a, b) => a.length - b.length)
    .map(bash);
}

function outcomeWithoutPatterns(runtime: Runtime): 'allow' | 'ask' | 'held' | undefined {
  if (wholeToolRules(runtime, 'Bash', 'deny').length > 0) return 'held';
  if (wholeToolRules(runtime, 'Bash', 'ask').length > 0) return 'ask';
  return runtime.mode === 'bypassPermissions' || wholeToolRules(runtime, 'Bash', 'allow').length > 0
    ? 'allow'
    : undefined;
}

export function compareCommands(
  found: ComparisonBuilder,
  runtimes: readonly [Runtime, Runtime],
  everywhere: boolean,
): void {
  const sideFor = (runtime: Runtime): ReturnType<typeof sideOf> =>
    sideOf((verdict) => rulesFor(runtime, 'Bash', verdict).map(extentOf));
  const [before, after] = [sideFor(runtimes[0]), sideFor(runtimes[1])];
  const outcomes = runtimes.map(outcomeWithoutPatterns);
  if (outcomes.every((outcome) => outcome === 'held')) return;

  for (const change of changesBetween(before, after)) {
    if (change.verdict === 'allow' && outcomes.every((outcome) => outcome !== undefined)) continue;
    const { rule, shapes = [] } = change.extent;
    let isCovered = true;
    function* calls(): Generator<Call | typeof GAVE_UP> {
      const examples = examplesOf(rule.content);
      yield* examples;
      // `make *` allows `xargs make`, which `make*` does not.
      if (change.verdict === 'allow') yield* examples.map(({ target }) => bash(`xargs ${target}`));
      for (const shape of shapes) {
        for (const text of regions({ of: 'texts', within: [shape], avoid: change.masked, split: splitFor(change) })) {
          isCovered = false;
          yield text === GAVE_UP ? text : bash(text);
        }
      }
    }
    // The shell parser stands between a text and its verdict, so only other patterns can prove that nothing changes.
    const gap = (): string | undefined =>
      isCovered ? undefined : `no command was found that ${rule.text} decides differently, but there may be one`;
    found.inquire({ rule, direction: change.direction, calls: calls(), gap });
  }

  if (deniesReads(runtimes[0]) !== deniesReads(runtimes[1])) found.probe(UNCHECKED_READS.map(bash));
  if (everywhere) {
    const ruled = [before, after]
      .flatMap((side) => [...side.allow, ...side.ask, ...side.deny])
      .flatMap(({ rule }) => examplesOf(rule.content));
    const excluded = runtimes
      .flatMap(({ settings }) => settingList(settings, ['sandbox', 'excludedCommands']))
      .flatMap((content) => examplesOf(content));
    found.probe([...ORDINARY_COMMANDS.map(bash), ...ruled, ...excluded]);
  }
}
