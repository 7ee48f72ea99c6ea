// Combines the layers of config.toml: which sandbox they select, which path rules are in force, and when Codex may ask.

import type { Place, Refusal } from '../../../model/settings.ts';
import { isRecord, valueAt } from '../../../util/collections.ts';
import type { ConfigFile } from './file.ts';
import type { PathRule } from './path-rule.ts';
import { entriesOf } from './table.ts';

/** A value, and where it is written. */
export interface Setting extends Place {
  readonly file: ConfigFile;
  readonly value: unknown;
}

/** The value from the last layer that has one. `layers` run from the lowest precedence to the highest. */
export function settingAt(layers: readonly ConfigFile[], keys: readonly string[]): Setting | undefined {
  const file = layers.findLast(({ value }) => valueAt(value, keys) !== undefined);
  const range = file?.placeOf(keys)?.value;
  return file && range && { file, range, value: valueAt(file.value, keys) };
}

/** The table of environment variables that Codex gives each command. */
export const VARIABLES_TABLE: readonly string[] = ['shell_environment_policy', 'set'];

type BuiltIn = ':read-only' | ':workspace' | ':danger-full-access';

const MODES = new Map<unknown, BuiltIn>([
  ['read-only', ':read-only'],
  ['workspace-write', ':workspace'],
  ['danger-full-access', ':danger-full-access'],
]);

/** Which sandbox the layers choose. */
export interface Selection {
  /** The `default_permissions` or `sandbox_mode` that decides. With neither, a trusted project is writable. */
  readonly source: Setting | undefined;
  readonly isProfile: boolean;
  /** The selected profile, then those that it extends, without the built-in one. */
  readonly chain: readonly string[];
  /** Undefined for a profile that starts from no access at all. */
  readonly base: BuiltIn | undefined;
  /** Why Codex refuses this choice. The other fields then describe as much of it as makes sense. */
  readonly fault?: Refusal | undefined;
}

function followChain(layers: readonly ConfigFile[], source: Setting): Selection {
  const chain = new Set<string>();
  const end = (base: BuiltIn | undefined, fault?: Refusal): Selection => ({
    source,
    isProfile: true,
    chain: [...chain],
    base,
    fault,
  });
  for (let link: Setting | undefined = source; link; ) {
    const { file, range, value } = link;
    const name = String(value);
    const broken = (message: string): Selection => end(':read-only', { file, range, message });
    const base = [...MODES.values()].find((each) => each === name);
    if (base === ':danger-full-access' && chain.size > 0) return broken(`no profile can extend "${name}"`);
    if (base) return end(base);
    if (chain.has(name)) return broken(`the profile "${name}" extends itself`);
    if (!settingAt(layers, ['permissions', name])) return broken(`there is no profile named "${name}"`);
    chain.add(name);
    link = settingAt(layers, ['permissions', name, 'extends']);
  }
  return end(undefined);
}

function unselectedProfile(layers: readonly ConfigFile[]): Refusal | undefined {
  const file = layers.findLast(({ value }) => entriesOf(value.permissions).length > 0);
  const name = entriesOf(file?.value.permissions)[0]?.[0] ?? '';
  const range = file?.placeOf(['permissions', name])?.key;
  return file && range && { file, range, message: `it defines the profile "${name}", but no default_permissions` };
}

/** The last layer that sets `default_permissions` or `sandbox_mode` decides. In one layer the profile wins. */
export function select(layers: readonly ConfigFile[]): Selection {
  const nearest = layers.findLast(({ value }) => (value.default_permissions ?? value.sandbox_mode) !== undefined);
  const profile = nearest && settingAt([nearest], ['default_permissions']);
  if (profile) return followChain(layers, profile);
  const source = nearest && settingAt([nearest], ['sandbox_mode']);
  const fault = source ? undefined : unselectedProfile(layers);
  return { source, isProfile: false, chain: [], base: MODES.get(source?.value) ?? ':workspace', fault };
}

/** For one key, a later layer overrides an earlier one, and a profile overrides the one that it extends. */
export function rulesInForce(layers: readonly ConfigFile[], { chain }: Selection): PathRule[] {
  const ranks = new Map(chain.map((name, index) => [name, index]));
  const rankOf = ({ profile }: PathRule): number => ranks.get(profile) ?? -1;
  const written = layers.flatMap(({ rules }) => rules.filter((rule) => rankOf(rule) >= 0));
  const tables = new Map<string, Map<string | undefined, PathRule>>();
  for (const rule of written.sort((a, b) => rankOf(b) - rankOf(a))) {
    const name = rule.root ?? rule.path;
    const table = tables.get(name);
    // A table and a single value do not merge: the later one takes the other's place.
    if (table && rule.root !== undefined && !table.has(undefined)) table.set(rule.path, rule);
    else tables.set(name, new Map([[rule.root && rule.path, rule]]));
  }
  return [...tables.values()].flatMap((table) => [...table.values()]);
}

/** What Codex may ask a person. Where it may not ask, it refuses. */
export interface Approvals {
  readonly isNever: boolean;
  /** To go beyond the sandbox. */
  readonly sandbox: boolean;
  /** For a command that a `prompt` rule matches. */
  readonly rules: boolean;
}

export function approvalsOf(layers: readonly ConfigFile[]): Approvals {
  const policy = settingAt(layers, ['approval_policy'])?.value;
  const mayAsk = (key: string): boolean =>
    isRecord(policy) ? settingAt(layers, ['approval_policy', 'granular', key])?.value !== false : policy !== 'never';
  return { isNever: policy === 'never', sandbox: mayAsk('sandbox_approval'), rules: mayAsk('rules') };
}
