import type { ClaudeRule } from '../agents/claude/settings/rule.ts';
import { isSame } from '../model/comparison.ts';
import type { Finding } from './check.ts';
import { heldBackBy } from './claude-files.ts';
import { type ClaudeSubject, quoted } from './claude-rules.ts';

export interface Diagnosis {
  /** Why the rule binds nothing, as the start of a sentence. */
  readonly cause: string;
  /** The nearest valid spelling. */
  readonly meant?: string | undefined;
  readonly isGuess?: boolean | undefined;
  /** Said where there is no such spelling. */
  readonly help?: string | undefined;
  /** Nothing can have been expected of it. */
  readonly isHarmless?: boolean | undefined;
}

const EFFECTS = { deny: 'refuses nothing', ask: 'asks about nothing', allow: 'allows nothing' } as const;

/** The finding for a rule that binds nothing, as grave as what is lost by that. */
export function deadRuleFinding(subject: ClaudeSubject, rule: ClaudeRule, diagnosis: Diagnosis): Finding {
  const { cause, meant, isGuess, help = 'remove it', isHarmless } = diagnosis;
  const message = `${cause}, so this rule ${EFFECTS[rule.verdict]}`;
  const common = { agent: 'claude', place: rule, rule, message } as const;
  if (isHarmless) return { ...common, severity: 'info', help, meant: [], isRisky: isGuess };
  const severity = rule.verdict === 'allow' ? 'warning' : 'error';
  if (meant === undefined) return { ...common, severity, help };
  const mended = subject.replacing(rule, [meant]);
  const comparisons = subject.compareInEveryMode(mended);
  if (comparisons.every(isSame)) {
    const label = `${meant} would add nothing to the other rules`;
    return { ...common, severity: 'info', label, help: 'remove it', meant: [], isRisky: isGuess };
  }
  return {
    ...common,
    severity,
    help: `use ${quoted([meant])}`,
    witness:
      rule.verdict === 'allow'
        ? comparisons.flatMap(({ witnesses }) => witnesses)[0]?.call
        : heldBackBy(subject, mended),
    meant: [meant],
    isRisky: isGuess,
  };
}
