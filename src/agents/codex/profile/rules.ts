import type { ConfigFile } from '../config/file.ts';
import type { PathRule } from '../config/path-rule.ts';
import type { Selection } from './select.ts';

/** The entries in force. For one key, a nearer layer replaces a farther one, and a profile the one it extends. */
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
