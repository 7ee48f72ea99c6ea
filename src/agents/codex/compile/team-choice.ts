import { getStaticTOMLValue, parseTOML } from 'toml-eslint-parser';
import type { Place, Settings } from '../../../core/settings.ts';
import { CONFIG_FILE } from '../locations.ts';

export const PROFILE = 'perms';

/** A sandbox that the team set up itself, which the generated profile must not displace. */
export interface TeamChoice extends Place {
  readonly what: string;
  readonly advice: string;
  /** They select the generated profile, or one that extends it. */
  readonly usesOurs: boolean;
}

interface Selection {
  readonly default_permissions?: unknown;
  readonly sandbox_mode?: unknown;
  readonly permissions?: Readonly<Record<string, { readonly extends?: unknown } | undefined>>;
}

/** `kept` is what people wrote, with the generated text taken out. */
export function teamChoice(kept: Settings): TeamChoice | undefined {
  const file = kept.files.find(({ path }) => path === CONFIG_FILE);
  if (!file || file.faults.some(({ kind }) => kind === 'syntax')) return undefined;
  const program = parseTOML(file.text.replace(/^\uFEFF/, ' '));
  const config = getStaticTOMLValue(program) as Selection;
  const placeOf = (key: string): Place => {
    const node = program.body[0].body.find((each) => getStaticTOMLValue(each.key)[0] === key);
    return { file, range: { offset: node?.range[0] ?? 0, length: key.length } };
  };
  const profiles = config.permissions ?? {};
  if (Object.hasOwn(profiles, PROFILE)) {
    const advice = 'Rename it, and run `perms init` again';
    return { ...placeOf('permissions'), what: `profile named "${PROFILE}"`, advice, usesOurs: false };
  }
  if (config.default_permissions !== undefined) {
    const chain = new Set<unknown>([config.default_permissions]);
    for (const name of chain) chain.add(profiles[String(name)]?.extends);
    return {
      ...placeOf('default_permissions'),
      what: `profile "${config.default_permissions}"`,
      advice: `Give it \`extends = "${PROFILE}"\` or delete that line, and run \`perms init\` again`,
      usesOurs: chain.has(PROFILE),
    };
  }
  if (config.sandbox_mode === undefined) return undefined;
  const advice = 'Delete that line, and run `perms init` again';
  return { ...placeOf('sandbox_mode'), what: 'sandbox_mode', advice, usesOurs: false };
}
