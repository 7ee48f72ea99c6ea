// Input limits and helpers for reading any agent's settings.

import type { Refusal, SettingsFile } from '../../model/settings.ts';
import { PermsError } from '../../util/errors.ts';
import { LIMITS } from '../../util/limits.ts';

export function refuseLongRule(path: string, length: number): void {
  if (length > LIMITS.ruleLength)
    throw new PermsError(`${path} has a rule of more than ${LIMITS.ruleLength} characters`);
}

export function refuseManyRules(path: string, count: number): void {
  if (count > LIMITS.rules) throw new PermsError(`${path} has more than ${LIMITS.rules} rules`);
}

/** The first fault of each file that has one. */
export function firstFaults(files: readonly SettingsFile[]): Refusal[] {
  return files.flatMap((file) => file.faults.slice(0, 1).map(({ range, message }) => ({ file, range, message })));
}

/** `~/x` becomes `/home/me/x`. `~user/x` stays as it is. */
export function expandHome(path: string, home: string): string {
  return path.replace(/^~(?=\/|$)/, () => home);
}
