import { PermsError } from './errors.ts';

/** Input past these is refused. Each is far above real use. */
export const LIMITS = {
  settingsBytes: 8 * 2 ** 20,
  /** Any other file that is read whole, such as the lock or a script. */
  fileBytes: 64 * 2 ** 20,
  nesting: 100,
  rules: 20_000,
  ruleLength: 20_000,
  commandLength: 100_000,
} as const;

export function refuseLargeSettings({ path, text }: { path: string; text: string }): void {
  if (text.length > LIMITS.settingsBytes)
    throw new PermsError(`${path} is larger than ${LIMITS.settingsBytes / 2 ** 20} MB`);
}
