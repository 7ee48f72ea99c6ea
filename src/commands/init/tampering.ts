import { AGENTS } from '../../agents/index.ts';
import { type RuleEntry, verdictOf } from '../../model/entry.ts';
import type { Rule } from '../../model/settings.ts';
import { alwaysDenied } from '../../policy/always-denied.ts';
import { CONFIG_FILE, pinLine } from '../../project/config.ts';
import { count, nearest, sample } from '../../util/words.ts';

const MOST_NAMED = 5;

/** Names each generated rule that someone edited or deleted, with the pin that would make that last. */
export function tamperingWarnings(restored: readonly RuleEntry[], theirs: readonly Rule[]): string[] {
  const named = restored.slice(0, MOST_NAMED).map((entry) => {
    const beside = theirs.filter((rule) => rule.file.path === entry.file);
    const moved = beside.find(({ text }) => text === entry.text);
    const likeness = nearest(
      entry.text,
      beside.filter(({ verdict }) => verdictOf(entry) === verdict).map(({ text }) => text),
      Math.floor(entry.text.length / 4),
    );
    const fate = moved ? `moved to ${moved.verdict}` : likeness ? `deleted, or edited into ${likeness}` : 'deleted';
    const said = `The generated rule ${entry.text} was ${fate}. It is back`;
    const pattern = entry.edit ?? entry.read;
    if (pattern === undefined) return `${said}.`;
    if (alwaysDenied(AGENTS).some((each) => each.pattern === pattern))
      return `${said}, since that path is always denied.`;
    const verdict = moved?.verdict ?? (entry.read || verdictOf(entry) === 'ask' ? 'allow' : 'ask');
    return `${said}; to change it for good, put ${pinLine(entry.read ? 'read' : 'edit', [pattern], verdict)} in ${CONFIG_FILE}.`;
  });
  const others = restored.slice(MOST_NAMED).map(({ text }) => text);
  return others.length > 0
    ? [...named, `${count(others.length, 'more generated rule')} came back: ${sample(others)}.`]
    : named;
}
