import { about, isGenerated, matchingRules, named, ownRules, withPrompts } from '../../agents/shared/linting.ts';
import type { RuleOverlap } from '../../model/lint.ts';
import type { Session } from '../../model/session.ts';
import type { Rule } from '../../model/settings.ts';
import { isLooser } from '../../model/verdict.ts';
import { cachedFor, getOrCreate } from '../../util/collections.ts';
import type { Check } from '../project.ts';

const knownRivals = cachedFor((_: Session) => new Map<Rule, Rule[]>());

/** A rule's rivals are the other rules that match all its example calls. `overlap` then proves if one covers it. */
export function rivalsOf(session: Session, overlap: RuleOverlap, rule: Rule): Rule[] {
  return getOrCreate(knownRivals(session), rule, () => {
    let rivals: Rule[] | undefined;
    for (const call of overlap.calls(session, rule)) {
      const matching = new Set(
        matchingRules(session.agent.decide(session.settings, call, withPrompts(session.context))),
      );
      rivals = (rivals ?? [...matching]).filter((other) => other !== rule && matching.has(other));
      if (rivals.length === 0) break;
    }
    return (rivals ?? []).flatMap((rival) => overlap.asWritten(rival) ?? []);
  });
}

export const shadowedRule: Check = {
  id: 'shadowed-rule',
  stage: 'effect',
  summary: 'an allow or ask that a stricter rule always beats',
  *run(session, { overlap, verdictNames }, project) {
    if (!overlap) return;
    for (const rule of ownRules(session)) {
      if (rule.verdict === 'deny' || overlap.asWritten(rule) !== rule) continue;
      const stricter = rivalsOf(session, overlap, rule)
        .filter((rival) => isLooser(rule.verdict, rival.verdict))
        .sort((a, b) => Number(overlap.loadsWith(rule, b)) - Number(overlap.loadsWith(rule, a)));
      for (const rival of stricter) {
        const shadow = overlap.shadows(session, rule, rival);
        if (!shadow) continue;
        if (isGenerated(project, rule)) break;
        const alwaysLoadsWith = overlap.loadsWith(rule, rival);
        const narrow = `narrow the ${verdictNames?.[rival.verdict] ?? rival.verdict} rule`;
        yield {
          ...about(rule),
          severity: alwaysLoadsWith ? 'warning' : 'info',
          message: `${session.agent.title} ${rival.verdict === 'deny' ? 'refuses' : 'asks before'} ${shadow.what}, because ${named(rival)} beats it`,
          label: shadow.label ?? 'never decides',
          help: alwaysLoadsWith
            ? `${shadow.hint ?? ''}${narrow} to make an exception, or remove this one`
            : `${narrow} if that is not intended; this one still counts where that file is not loaded`,
          isLocal: rival.file.scope === 'local',
          witness: overlap.calls(session, rule)[0],
          replacement: alwaysLoadsWith ? [] : undefined,
          // Which of the two rules is the mistake is a guess.
          isRisky: true,
        };
        break;
      }
    }
  },
};
