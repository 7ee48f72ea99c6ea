import { bash, type Call } from '../../../model/call.ts';
import type { ComparisonBuilder } from '../../../model/comparison.ts';
import { textAutomaton } from '../../../patterns/automaton.ts';
import { GAVE_UP, regions } from '../../../patterns/regions.ts';
import { exampleOf } from '../../../patterns/wildcard.ts';
import { cachedFor } from '../../../util/collections.ts';
import { deniesReads } from '../commands/files.ts';
import { commandPattern } from '../commands/pattern.ts';
import type { ClaudeRule } from '../rule.ts';
import { rulesFor, type Session, wholeToolRules } from '../session.ts';
import { settingList } from '../settings.ts';
import { changesBetween, type Reach, sideOf, splitFor } from './sides.ts';

/** One of each kind that a mode, a sandbox or a bare `Bash` rule treats in its own way. */
const ORDINARY_COMMANDS = ['make', 'x', 'ls', 'touch x', 'rm x', 'cat /x', 'x $(y)'];

/** These ask wherever there is a Read deny at all, since their files cannot be checked against it. */
const UNCHECKED_READS = ['ls | xargs cat', 'cd x && cat y', 'cd x && head y'];

const reachOf = cachedFor((rule: ClaudeRule): Reach => {
  const { forms } = commandPattern(rule.content ?? '');
  return { rule, key: rule.content ?? '', shapes: forms.map(textAutomaton) };
});

function examplesOf(content = ''): Call[] {
  return commandPattern(content)
    .forms.map((form) => exampleOf(form))
    .sort((a, b) => a.length - b.length)
    .map(bash);
}

function outcomeWithoutPatterns(session: Session): 'allow' | 'ask' | 'held' | undefined {
  if (wholeToolRules(session, 'Bash', 'deny').length > 0) return 'held';
  if (wholeToolRules(session, 'Bash', 'ask').length > 0) return 'ask';
  return session.mode === 'bypassPermissions' || wholeToolRules(session, 'Bash', 'allow').length > 0
    ? 'allow'
    : undefined;
}

export function compareCommands(
  found: ComparisonBuilder,
  sessions: readonly [Session, Session],
  everywhere: boolean,
): void {
  const sideFor = (session: Session): ReturnType<typeof sideOf> =>
    sideOf((verdict) => rulesFor(session, 'Bash', verdict).map(reachOf));
  const [before, after] = [sideFor(sessions[0]), sideFor(sessions[1])];
  const outcomes = sessions.map(outcomeWithoutPatterns);
  if (outcomes.every((outcome) => outcome === 'held')) return;

  for (const change of changesBetween(before, after)) {
    if (change.verdict === 'allow' && outcomes.every((outcome) => outcome !== undefined)) continue;
    const { rule, shapes = [] } = change.reach;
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

  if (deniesReads(sessions[0]) !== deniesReads(sessions[1])) found.probe(UNCHECKED_READS.map(bash));
  if (everywhere) {
    const ruled = [before, after]
      .flatMap((side) => [...side.allow, ...side.ask, ...side.deny])
      .flatMap(({ rule }) => examplesOf(rule.content));
    const excluded = sessions
      .flatMap(({ settings }) => settingList(settings, ['sandbox', 'excludedCommands']))
      .flatMap((content) => examplesOf(content));
    found.probe([...ORDINARY_COMMANDS.map(bash), ...ruled, ...excluded]);
  }
}
