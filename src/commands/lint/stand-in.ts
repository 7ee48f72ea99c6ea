import type { Snapshot } from '../../model/snapshot.ts';
import { withChanges } from '../../repo/overlay.ts';
import { PermsError } from '../../util/errors.ts';
import { nameOf } from '../../util/paths.ts';

const SETTINGS = /(^|\/)(\.claude\/settings(\.local)?\.json|\.codex\/(config\.toml|rules\/[^/]+\.rules))$/;

/** A settings file that lies elsewhere, such as a template, put where its agent would load it. */
export interface StandIn {
  readonly path: string;
  /** The repository with this file as its only settings. */
  view(snapshot: Snapshot): Promise<Snapshot>;
  readonly loadedAs: string;
}

function placeFor(path: string): string {
  const name = nameOf(path).toLowerCase();
  if (name.endsWith('.toml')) return '.codex/config.toml';
  if (name.endsWith('.rules')) return '.codex/rules/default.rules';
  if (/\.json/.test(name)) return name.includes('.local.') ? '.claude/settings.local.json' : '.claude/settings.json';
  throw new PermsError(`${path} is no settings file`, 'name a .json, .toml or .rules file, or none to lint them all');
}

export function standInFor(path: string): StandIn {
  const loadedAs = placeFor(path);
  return {
    path,
    loadedAs,
    async view(snapshot) {
      const text = await snapshot.read(path);
      if (text === undefined) throw new PermsError(`there is no file ${path}`);
      const others = [...snapshot.files.filter((each) => SETTINGS.test(each)), '.claude/settings.local.json'];
      return withChanges(snapshot, new Map([...others.map((each) => [each, undefined] as const), [loadedAs, text]]));
    },
  };
}
