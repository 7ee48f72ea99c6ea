// Guesses which setting an unknown key was meant to be, such as `permissions.allow` for `allowedTools`.
import { words } from '../../../patterns/names.ts';
import { nearest } from '../../../util/words.ts';
import {
  FILESYSTEM_KEYS,
  HOOK_EVENTS,
  NETWORK_KEYS,
  PERMISSION_KEYS,
  SANDBOX_KEYS,
  TOP_LEVEL_KEYS,
} from './validate.ts';

export interface Section {
  readonly path: readonly string[];
  readonly keys: readonly string[];
}

/** A misplaced key that several sections have is assumed to belong to the first of them. */
export const SECTIONS: readonly Section[] = [
  { path: ['permissions'], keys: PERMISSION_KEYS },
  { path: [], keys: TOP_LEVEL_KEYS },
  { path: ['sandbox'], keys: SANDBOX_KEYS },
  { path: ['sandbox', 'network'], keys: NETWORK_KEYS },
  { path: ['sandbox', 'filesystem'], keys: FILESYSTEM_KEYS },
  { path: ['hooks'], keys: HOOK_EVENTS },
];

/** Retired keys, names of flags and other words for the keys under `permissions`, in lower case. */
const OTHER_NAMES: ReadonlyMap<string, string> = new Map(
  Object.entries({
    allow: 'allowedtools allowed allowlist whitelist',
    deny: `disallowedtools deniedtools blockedtools ignorepatterns denied denylist disallow block blocked blocklist
      blacklist`,
    defaultMode: 'permissionmode',
  }).flatMap(([key, names]) => words(names).map((name): [string, string] => [name, key])),
);

/** Words that say nothing about which section they were meant for. */
const COMMON_WORDS = ['enabled', 'disabled', 'limits', 'windows', 'covers', 'credentials'];

/** The path of the setting that this unknown key stands for. Undefined for one that is merely unknown. */
export function guessKey(name: string, section: Section): string[] | undefined {
  // People comment a key out with a leading `_` or `//`.
  if (!/^\s*[a-z]/i.test(name)) return undefined;
  const bare = name.replace(/[\s_-]/g, '');
  const same = nearest(bare, section.keys, 0);
  if (same) return [...section.path, same];
  const [top] = section.path;
  const isNearRules = top === undefined || top === 'permissions';
  const renamed = OTHER_NAMES.get(bare.toLowerCase()) ?? (top === 'permissions' && bare === 'mode' && 'defaultMode');
  if (renamed && isNearRules) return ['permissions', renamed];
  const home = SECTIONS.find(({ keys }) => keys.includes(name));
  if (home && !COMMON_WORDS.includes(name)) {
    // Under `sandbox`, a bare "deny" could be meant for paths, hosts or rules.
    return top === 'sandbox' && ['allow', 'ask', 'deny'].includes(name) ? undefined : [...home.path, name];
  }
  // Short words are too alike to guess from: one changed letter often makes another real word.
  const near =
    bare.length > 3 || top === 'permissions' ? nearest(bare, section.keys, bare.length > 8 ? 2 : 1) : undefined;
  return near === undefined || bare === 'mode' ? undefined : [...section.path, near];
}
