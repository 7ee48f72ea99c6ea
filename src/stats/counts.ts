import type { Outcome } from '../model/log.ts';
import type { Counts } from './types.ts';

export type Outcomes = Record<Outcome, number>;

export function noOutcomes(): Outcomes {
  return { allowed: 0, approved: 0, refused: 0, denied: 0, unanswered: 0, ran: 0 };
}

export function countsOf({ approved, refused, denied, unanswered, ran }: Outcomes): Counts {
  const approvals = approved === 0 && ran > 0 ? null : approved;
  return { approvals, refusals: refused, denials: denied, unanswered, unrecorded: ran };
}

/** How often a call was held up, by a prompt or by a rule. */
export function stopsIn({ approved, refused, denied, unanswered }: Outcomes): number {
  return approved + refused + denied + unanswered;
}
