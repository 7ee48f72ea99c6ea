import type { Place } from '../../../model/settings.ts';
import type { CodexSettings } from '../settings/index.ts';
import { CONFIG_FILE } from '../settings/locations.ts';
import { settingAt } from '../settings/profile.ts';

export const PROFILE = 'perms';

/** A sandbox that the team set up itself, which the generated profile must not displace. */
export interface TeamChoice extends Place {
  readonly what: string;
  readonly advice: string;
  /** They select the generated profile, or one that extends it. */
  readonly usesOurs: boolean;
}

/** `kept` is what people wrote, with the generated text taken out. */
export function teamChoice(kept: CodexSettings): TeamChoice | undefined {
  const layers = kept.layers.filter(({ path }) => path === CONFIG_FILE);
  const namesake = settingAt(layers, ['permissions', PROFILE]);
  if (namesake)
    return {
      ...namesake,
      what: `profile named "${PROFILE}"`,
      advice: 'Rename it, and run `perms init` again',
      usesOurs: false,
    };
  const selected = settingAt(layers, ['default_permissions']);
  if (selected) {
    const chain = new Set([selected.value]);
    for (const name of chain) chain.add(settingAt(layers, ['permissions', String(name), 'extends'])?.value);
    return {
      ...selected,
      what: `profile "${selected.value}"`,
      advice: `Give it \`extends = "${PROFILE}"\` or delete that line, and run \`perms init\` again`,
      usesOurs: chain.has(PROFILE),
    };
  }
  const mode = settingAt(layers, ['sandbox_mode']);
  return (
    mode && { ...mode, what: 'sandbox_mode', advice: 'Delete that line, and run `perms init` again', usesOurs: false }
  );
}
