import { AGENTS } from '../../agents/index.ts';
import type { Agent } from '../../model/agent.ts';
import type { Place } from '../../model/settings.ts';
import type { LintException } from '../../project/config.ts';
import type { Check } from '../project.ts';
import type { CheckedFinding } from '../run.ts';

/** It has no `run`: which exceptions were used is known only after all other checks, so run.ts calls `staleFinding`. */
export const staleException: Check = {
  id: 'stale-exception',
  stage: 'effect',
  summary: 'an exception in the config that accepts no finding any more',
  explanation: 'Left in place, it would hide the same fault if that came back. A warning.',
};

export function staleFinding({ check, rule, file }: LintException, place: Place): CheckedFinding {
  const agent = AGENTS.findLast(({ manifest }) => file?.includes(manifest.folder)) ?? (AGENTS[0] as Agent);
  return {
    check: staleException.id,
    agent: agent.id,
    severity: 'warning',
    place,
    message: `${check} finds nothing${rule === undefined ? '' : ` in ${rule}`} for this exception to accept`,
    help: 'remove the exception, or it will hide the fault if that comes back',
  };
}
