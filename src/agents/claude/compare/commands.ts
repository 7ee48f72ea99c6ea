// Searches for a command that two sets of `Bash(…)` rules decide differently.
import type { Verdict } from '../../../model/api.d.ts';
import { bash, type Call } from '../../../model/call.ts';
import type { ComparisonBuilder } from '../../../model/comparison.ts';
import { VERDICTS } from '../../../model/verdict.ts';
import { textAutomaton } from '../../../patterns/automaton.ts';
import { GAVE_UP, regions } from '../../../patterns/regions.ts';
import { exampleOf } from '../../../patterns/wildcard.ts';
import { cachedFor } from '../../../util/collections.ts';
import { type Runtime, rulesFor, wholeToolRules } from '../decide/runtime.ts';
import { deniesReads } from '../decide/shell/files.ts';
import { plainCommand } from '../examples.ts';
import { settingList } from '../settings/index.ts';
import { type ClaudeRule, commandPattern } from '../settings/rule.ts';
import { changesBetween, type Extent, sidesOf, splitFor } from './sides.ts';

/** One command of each kind that a mode, the sandbox or a bare `Bash` rule treats differently. */
const ORDINARY_COMMANDS = ['make', 'x', 'ls', 'touch x', 'rm x', 'cat /x', 'x $(y)'];

/** These ask wherever there is a Read deny at all, since their files cannot be checked against it. */
const UNCHECKED_READS = ['ls | xargs cat', 'cd x && cat y', 'cd x && head y'];

const extentOf = cachedFor((rule: ClaudeRule): Extent => {
  const { forms } = commandPattern(rule.content ?? '');
  return { rule, key: rule.content ?? '', automata: forms.map(textAutomaton) };
});

/** The first that is decided differently is shown, so `git gc` comes before `git gcx` for `git gc*`. */
function examplesOf(content = ''): Call[] {
  const { forms } = commandPattern(content);
  const shortestFirst = (commands: string[]): string[] => commands.sort((a, b) => a.length - b.length);
  const commands = [...shortestFirst(forms.map(plainCommand)), ...shortestFirst(forms.map((form) => exampleOf(form)))];
  return [...new Set(commands)].filter(Boolean).map(bash);
}

/** The verdict that a bare `Bash` rule or the mode gives every command, if there is one. */
function blanketVerdict(runtime: Runtime): Verdict | undefined {
  const ruleExamples = VERDICTS.findLast((verdict) => wholeToolRules(runtime, 'Bash', verdict).length > 0);
  return ruleExamples ?? (runtime.mode === 'bypassPermissions' ? 'allow' : undefined);
}

export function compareCommands(
  found: ComparisonBuilder,
  runtimes: readonly [Runtime, Runtime],
  defaultsDiffer: boolean,
): void {
  const [before, after] = sidesOf(runtimes, (runtime, verdict) => rulesFor(runtime, 'Bash', verdict).map(extentOf));
  const blankets = runtimes.map(blanketVerdict);
  if (blankets.every((verdict) => verdict === 'deny')) return;

  for (const change of changesBetween(before, after)) {
    if (change.verdict === 'allow' && blankets.every(Boolean)) continue;
    const { rule, automata = [] } = change.extent;
    let isCovered = true;
    function* calls(): Generator<Call | typeof GAVE_UP> {
      const examples = examplesOf(rule.content);
      yield* examples;
      // `make *` allows `xargs make`, which `make*` does not.
      if (change.verdict === 'allow') yield* examples.map(({ target }) => bash(`xargs ${target}`));
      for (const automaton of automata) {
        for (const text of regions({
          of: 'texts',
          within: [automaton],
          avoid: change.masked,
          split: splitFor(change),
        })) {
          isCovered = false;
          yield text === GAVE_UP ? text : bash(text);
        }
      }
    }
    // Rules match a parsed command and not its text, so finding no witness proves nothing. Only other patterns that
    // cover this one do.
    const gap = (): string | undefined =>
      isCovered ? undefined : `no command was found that ${rule.text} decides differently, but there may be one`;
    found.inquire({ rule, direction: change.direction, calls: calls(), gap });
  }

  if (deniesReads(runtimes[0]) !== deniesReads(runtimes[1])) found.probe(UNCHECKED_READS.map(bash));
  if (defaultsDiffer) {
    const ruleExamples = [before, after]
      .flatMap((side) => [...side.allow, ...side.ask, ...side.deny])
      .flatMap(({ rule }) => examplesOf(rule.content));
    const excluded = runtimes
      .flatMap(({ settings }) => settingList(settings, ['sandbox', 'excludedCommands']))
      .flatMap((content) => examplesOf(content));
    found.probe([...ORDINARY_COMMANDS.map(bash), ...ruleExamples, ...excluded]);
  }
}
