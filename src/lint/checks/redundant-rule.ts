import { about, isGenerated, named, ownRules } from '../../agents/shared/linting.ts';
import { locationOf, type Rule } from '../../model/settings.ts';
import type { Check } from '../project.ts';
import { routeOf } from './broad-allow.ts';
import { rivalsOf } from './shadowed-rule.ts';

/** A loop can make several rules in one place, and removing one of them would remove all. */
function isSamePlace(a: Rule, b: Rule): boolean {
  return a.range.offset === b.range.offset && a.file.path === b.file.path;
}

export const redundantRule: Check = {
  id: 'redundant-rule',
  stage: 'effect',
  summary: 'a rule that repeats another, or that a wider one covers',
  explanation:
    "Removing it changes no verdict, with or without prompts. A shared rule is never redundant because of one person's rule, nor a person's because of one that `perms init` may rewrite, nor a literal deny because of a pattern that the sandbox would not hold a script to. Info.",
  *run(session, linter, project) {
    const { overlap } = linter;
    if (!overlap) return;
    const removed = new Set<Rule>();
    // From the last, so that of two equal rules the first stays.
    for (const rule of ownRules(session).toReversed()) {
      if (overlap.asWritten(rule) !== rule) continue;
      for (const rival of [...(overlap.duplicates?.(session, rule) ?? []), ...rivalsOf(session, overlap, rule)]) {
        if (rival.verdict !== rule.verdict || isSamePlace(rule, rival)) continue;
        const isReliable = !removed.has(rival) && overlap.loadsWith(rule, rival) && !isGenerated(project, rival);
        const cover = isReliable && overlap.covers(session, rule, rival);
        if (!cover) continue;
        // The wide rule is the one to go, and the narrow ones will then be needed.
        if (rival.text !== rule.text && routeOf(session, linter, rival)) continue;
        if (isGenerated(project, rule)) break;
        removed.add(rule);
        yield {
          ...about(rule),
          severity: 'info',
          message:
            rival.text === rule.text
              ? `${rule.text} already stands at ${locationOf(rival)}`
              : `${named(rival)} already covers all that ${cover.name} does`,
          help: cover.unless ? `remove it, unless ${cover.unless}` : 'remove it',
          replacement: [],
          isRisky: cover.unless !== undefined,
          isProven: true,
        };
        break;
      }
    }
  },
};
