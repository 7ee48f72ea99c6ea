import type { Refusal } from '../../../model/settings.ts';
import type { ConfigFile } from '../config/file.ts';
import { entriesOf } from '../config/table.ts';
import { type Setting, settingAt } from './layers.ts';

export type BuiltIn = ':read-only' | ':workspace' | ':danger-full-access';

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
  /** Why Codex refuses this choice. The other fields are then as much of it as can be followed. */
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

export function select(layers: readonly ConfigFile[]): Selection {
  const nearest = layers.findLast(({ value }) => (value.default_permissions ?? value.sandbox_mode) !== undefined);
  const profile = nearest && settingAt([nearest], ['default_permissions']);
  if (profile) return followChain(layers, profile);
  const source = nearest && settingAt([nearest], ['sandbox_mode']);
  const fault = source ? undefined : unselectedProfile(layers);
  return { source, isProfile: false, chain: [], base: MODES.get(source?.value) ?? ':workspace', fault };
}
