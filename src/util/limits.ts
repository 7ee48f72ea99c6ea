import { PermsError } from './errors.ts';

/** Input that exceeds a limit is refused. Each limit is far above real use. */
export const LIMITS = {
  settingsBytes: 8 * 2 ** 20,
  /** Any other file that is read whole, such as the lock or a script. */
  fileBytes: 64 * 2 ** 20,
  yamlBytes: 2 ** 20,
  yamlAliases: 1000,
  /** The values in a YAML file once its aliases are expanded. */
  yamlValues: 200_000,
  nesting: 100,
  rules: 20_000,
  ruleLength: 20_000,
  commandLength: 100_000,
  globAlternatives: 200,
  starsInName: 4,
  /** Stars in a line of `.gitignore` or `.gitattributes`. Checked only when git turns out to be slow. */
  gitStars: 8,
  gitDoubleStars: 4,
} as const;

export function refuseLargeSettings({ path, text }: { path: string; text: string }): void {
  if (text.length > LIMITS.settingsBytes)
    throw new PermsError(`${path} is larger than ${LIMITS.settingsBytes / 2 ** 20} MB`);
}

/** A repeated group such as `+(a|ab)` takes exponential time if a choice has a wildcard or is a prefix of another. */
function isAmbiguous(group: string): boolean {
  const choices = group.split('|').sort();
  return /[*?[(\\]/.test(group) || choices.some((choice, index) => choices[index + 1]?.startsWith(choice));
}

function isCostlyName(name: string): boolean {
  const wildcards = name.match(/[*?+@!]\(|\*+/g)?.length ?? 0;
  return (
    wildcards > LIMITS.starsInName ||
    [...name.matchAll(/[*+]\(([^)]*)\)/g)].some(([, group = '']) => isAmbiguous(group))
  );
}

/** Refuses a glob that could take very long to match. `alternatives` is the glob with its braces expanded. */
export function refuseCostlyGlob(written: string, alternatives: readonly string[]): void {
  if (
    alternatives.length > LIMITS.globAlternatives ||
    alternatives.some((glob) => glob.split('/').some(isCostlyName))
  ) {
    throw new PermsError(
      `the glob "${written}" has more than ${LIMITS.globAlternatives} alternatives or ${LIMITS.starsInName} stars in a name, or repeats a group whose choices overlap`,
    );
  }
}
