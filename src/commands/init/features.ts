// Finds each named feature's files: in the config, in a map that the team keeps, or by discovery.

import { discoverGlobs } from '../../facts/features/discover.ts';
import { nearNames } from '../../facts/features/likely.ts';
import { featureKey } from '../../facts/features/words.ts';
import type { History } from '../../facts/history.ts';
import type { Snapshot } from '../../model/snapshot.ts';
import { mappedFeatures } from '../../policy/mapped-features.ts';
import { type Translation, translateAll } from '../../policy/user-glob.ts';
import type { Config, FeatureConfig } from '../../project/config.ts';
import type { JsonDraft } from '../../project/json-draft.ts';
import { PermsError } from '../../util/errors.ts';
import { listed } from '../../util/words.ts';

export interface Feature extends Translation {
  readonly name: string;
  /** The file that maps it. */
  readonly source: string;
  /** This run found it, and saved it there. */
  readonly isDiscovered: boolean;
  /** The globs that `withRelated` allows, once they are saved. */
  readonly related: readonly string[] | undefined;
}

export interface FeatureSources {
  readonly snapshot: Snapshot;
  readonly config: Config;
  readonly draft: JsonDraft;
  history(): Promise<History>;
  readonly warnings: string[];
}

export function configuredFeatures({ features = {} }: Config): [string, FeatureConfig][] {
  return Object.entries(features).map(([name, entry]) => [
    name,
    Array.isArray(entry) ? { globs: entry } : (entry as FeatureConfig),
  ]);
}

/** The one whose name is as given, or else is the same but for case and plural, or else has it as an alias. */
function named<Item>(
  name: string,
  items: readonly Item[],
  namesOf: (item: Item) => readonly string[],
): Item | undefined {
  const isSame = (other: string | undefined): boolean => other !== undefined && featureKey(other) === featureKey(name);
  return (
    items.find((item) => namesOf(item)[0] === name) ??
    items.find((item) => isSame(namesOf(item)[0])) ??
    items.find((item) => namesOf(item).some(isSame))
  );
}

/** Saves the whole entry, so that a personal config holds all of one that it changes. */
export function saveFeature({ config, draft }: FeatureSources, name: string, change: FeatureConfig): void {
  const at = `features.${name.replaceAll('.', '-')}`;
  const old = configuredFeatures(config).find(([key]) => key === name)?.[1];
  if (draft.node(at)?.type === 'array') draft.override(at, '{}');
  for (const [key, value] of Object.entries(draft.node(at)?.children?.length ? change : { ...old, ...change }))
    draft.save(`${at}.${key}`, value);
}

function notFound(terms: readonly string[], near: readonly string[]): PermsError {
  const anyOf = (names: readonly string[]): string =>
    listed(
      names.map((name) => `"${name}"`),
      'or',
    );
  const guess = near.length > 0 ? `did you mean ${anyOf(near)}? ` : '';
  return new PermsError(
    `no path has the word ${anyOf(terms)}, and no map names it`,
    `${guess}\`--alias WORD\` gives the code's own word for it, and \`perms init --by-feature\` lists likely features`,
  );
}

export async function findFeature(
  given: string,
  newAliases: readonly string[],
  sources: FeatureSources,
): Promise<Feature> {
  const { snapshot, config, draft, warnings } = sources;
  const configured = configuredFeatures(config);
  const [name, entry] = named(given, configured, ([key, { aliases = [] }]) => [key, ...aliases]) ?? [
    given,
    {} as FeatureConfig,
  ];
  const { related, aliases: known = [] } = entry;
  const added = newAliases.filter((alias) => !known.includes(alias));
  const maps = entry.globs ? [] : await mappedFeatures(snapshot, warnings);
  const mapped = named(name, maps, (each) => [each.name, ...each.aliases]);
  if (mapped) {
    if (added.length > 0) warnings.push(`--alias has no effect, since ${mapped.source} maps "${name}".`);
    const translation = mapped.translate();
    if (translation.files.length === 0)
      throw new PermsError(
        `"${mapped.name}" in ${mapped.source} matches no file`,
        `mend it there, or list its globs under "features" in ${draft.path}`,
      );
    return { name, source: mapped.source, isDiscovered: false, related, ...translation };
  }

  const terms = entry.globs ? added : [name, ...known, ...added];
  const found = terms.length > 0 ? discoverGlobs(terms, snapshot.files, await sources.history()) : [];
  const globs = [...new Set([...(entry.globs ?? []), ...found])];
  if (!entry.globs && found.length === 0) {
    const near = nearNames(name, snapshot.files, [...configured.map(([key]) => key), ...maps.map((each) => each.name)]);
    throw notFound(terms, near);
  }
  if (terms.length > 0)
    saveFeature(sources, name, { globs, ...(added.length > 0 && { aliases: [...known, ...added] }) });
  const translation = translateAll(globs, snapshot.files);
  if (translation.files.length === 0) warnings.push(`The globs of "${name}" match no file yet.`);
  return { name, source: draft.path, isDiscovered: found.length > 0, related, ...translation };
}
