import type { Place } from '../../model/settings.ts';
import type { LintException } from '../../project/config.ts';
import { type Check, claudeExample, type Finding } from '../check.ts';

export function staleFinding({ check, rule, file }: LintException, place: Place): Finding {
  return {
    agent: file?.includes('.codex') ? 'codex' : 'claude',
    severity: 'warning',
    place,
    message: `${check} finds nothing${rule === undefined ? '' : ` in ${rule}`} for this exception to accept`,
    help: 'remove the exception, or it will hide the fault if that comes back',
  };
}

export const staleException: Check = {
  id: 'stale-exception',
  stage: 'effect',
  summary: 'an exception in the config that accepts no finding any more',
  explanation: 'Left in place, it would hide the same fault if that came back. A warning.',
  example: claudeExample(
    { deny: ['Read(.env)'] },
    {
      '.perms/config.jsonc': {
        version: 1,
        lint: { exceptions: [{ check: 'write-rule', reason: 'kept for an old release' }] },
      },
    },
  ),
  // Only once every other check has run is it known which exceptions were used.
  run: () => [],
};
