import type { Call } from '../../../core/call.ts';
import { cachedFor } from '../../../core/collections.ts';
import type { ComparisonBuilder } from '../../../core/comparison.ts';
import { GAVE_UP, regions } from '../../../core/regions.ts';
import { textShape } from '../../../core/shape.ts';
import { exampleOf } from '../../../core/wildcard.ts';
import { commandPattern } from '../commands/pattern.ts';
import type { ClaudeRule } from '../rule.ts';
import { rulesFor, type Session, wholeToolRules } from '../session.ts';
import { changesBetween, type Reach, sideOf, splitFor } from './sides.ts';

/** One of each kind that a mode, a sandbox or a bare `Bash` rule treats in its own way. */
const ORDINARY_COMMANDS = ['make', 'x', 'ls', 'touch x', 'rm x', 'cat /x', 'x $(y)'];

const reachOf = cachedFor((rule: ClaudeRule): Reach => {
  const { forms } = commandPattern(rule.content ?? '');
  return { rule, key: rule.content ?? '', shapes: forms.map(textShape) };
});

function examplesOf(rule: ClaudeRule): Call[] {
  return commandPattern(rule.content ?? '')
    .forms.map((form) => exampleOf(form))
    .sort((a, b) => a.length - b.length)
    .map((target) => ({ kind: 'bash', target }));
}

function outcomeWithoutPatterns(session: Session): 'allow' | 'held' | undefined {
  if (wholeToolRules(session, 'Bash', 'deny').length > 0) return 'held';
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
    if (change.verdict === 'allow' && outcomes.every((outcome) => outcome === 'allow')) continue;
    const { rule, shapes = [] } = change.reach;
    let isCovered = true;
    function* calls(): Generator<Call | typeof GAVE_UP> {
      yield* examplesOf(rule);
      for (const shape of shapes) {
        for (const text of regions({ of: 'texts', within: [shape], avoid: change.masked, split: splitFor(change) })) {
          isCovered = false;
          yield text === GAVE_UP ? text : { kind: 'bash', target: text };
        }
      }
    }
    // The shell parser stands between a text and its verdict, so only other patterns can prove that nothing changes.
    const gap = (): string | undefined =>
      isCovered ? undefined : `no command was found that ${rule.text} decides differently, but there may be one`;
    found.inquire({ rule, direction: change.direction, calls: calls(), gap });
  }

  if (everywhere) {
    const ruled = [before, after]
      .flatMap((side) => [...side.allow, ...side.ask, ...side.deny])
      .flatMap(({ rule }) => examplesOf(rule));
    found.probe([...ORDINARY_COMMANDS.map((target): Call => ({ kind: 'bash', target })), ...ruled]);
  }
}
