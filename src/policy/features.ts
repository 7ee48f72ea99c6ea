// Works out the feature scope: the files of the features that the config names, and the globs of `--by-commits`.
// A feature's files come from the config, else from a map that the team keeps, else from searching paths for its name.

import { TASK_FILE } from '../catalog/daily-commands.ts';
import { discoverGlobs } from '../facts/features/discover.ts';
import { nearNames } from '../facts/features/likely.ts';
import { type RelatedFile, relatedFiles } from '../facts/features/related.ts';
import { featureKey } from '../facts/features/words.ts';
import type { Facts } from '../facts/index.ts';
import type { PathEntry } from '../model/policy.ts';
import { escapePattern } from '../patterns/path-pattern.ts';
import { type Config, configuredFeatures, type FeatureConfig } from '../project/config.ts';
import { PermsError } from '../util/errors.ts';
import { count, listed, percent } from '../util/words.ts';
import { globsOfRange } from './by-commits.ts';
import { featureEntries, type ScopePart } from './by-feature.ts';
import { editEntry } from './guards.ts';
import { editEntryFinder } from './lookup.ts';
import { mappedFeatures } from './mapped-features.ts';
import { type Translation, translateAll } from './user-glob.ts';

const LARGE_SHARE = 0.1;

export interface ScopeChoices {
  readonly config: Config;
  /** Where discovered globs will be saved. */
  readonly configFile: string;
  /** As given to `--alias`. */
  readonly aliases: readonly string[];
  /** As given to `--by-commits`. False after `--no-by-commits`. */
  readonly range: string | false | undefined;
}

interface Feature extends Translation {
  readonly name: string;
  /** The file that maps it. */
  readonly source: string;
  /** This run found files for it by searching. */
  readonly isDiscovered: boolean;
  /** The globs that `withRelated` allows, where the config has them already. */
  readonly related: readonly string[] | undefined;
  /** What to save in its config entry, so that the next commit does not change the rules. */
  readonly toSave: FeatureConfig;
  readonly warnings: readonly string[];
}

export interface FeatureScope {
  readonly entries: readonly PathEntry[];
  /** For files inside the scope that decide what the agent may do, which it must not be free to edit. */
  readonly guards: readonly PathEntry[];
  readonly features: readonly (Feature & { readonly suggested: readonly RelatedFile[] })[];
  /** The globs of `--by-commits`. `commits` is absent where they come from the config. */
  readonly places: (Translation & { readonly globs: readonly string[]; readonly commits?: number }) | undefined;
  readonly warnings: readonly string[];
}

/** Finds an item by its exact name, else ignoring case and plurals, else by an alias. */
function findByName<Item>(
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

/** `--alias WORD`, or with several features `--alias FEATURE=WORD`. */
function aliasesOf(name: string, names: readonly string[], given: readonly string[]): string[] {
  return given.flatMap((text) => {
    const [, owner, words = ''] = /^(?:([^=]*)=)?(.*)$/s.exec(text) ?? [];
    if (owner === undefined ? names.length > 1 : !names.includes(owner)) {
      throw new PermsError(
        `it is not clear which feature --alias ${text} belongs to`,
        `write --alias ${names[0]}=${words}`,
      );
    }
    return (owner ?? name) === name ? words.split(',').filter(Boolean) : [];
  });
}

async function findFeature(
  given: string,
  newAliases: readonly string[],
  { snapshot, history }: Pick<Facts, 'snapshot' | 'history'>,
  { config, configFile }: Pick<ScopeChoices, 'config' | 'configFile'>,
): Promise<Feature> {
  const configured = configuredFeatures(config);
  const [name, entry]: [string, FeatureConfig] = findByName(given, configured, ([key, { aliases = [] }]) => [
    key,
    ...aliases,
  ]) ?? [given, {}];
  const { related, aliases: known = [] } = entry;
  const added = newAliases.filter((alias) => !known.includes(alias));
  const { features: maps, warnings } = entry.globs ? { features: [], warnings: [] } : await mappedFeatures(snapshot);
  const mapped = findByName(name, maps, (each) => [each.name, ...each.aliases]);
  if (mapped) {
    const { source } = mapped;
    if (added.length > 0) warnings.push(`--alias has no effect, since ${source} maps "${name}".`);
    const { patterns, files, warnings: notes } = mapped.translate();
    if (files.length === 0)
      throw new PermsError(
        `"${mapped.name}" in ${source} matches no file`,
        `mend it there, or list its globs under "features" in ${configFile}`,
      );
    return {
      name,
      source,
      isDiscovered: false,
      related,
      patterns,
      files,
      toSave: {},
      warnings: [...warnings, ...notes],
    };
  }

  const terms = entry.globs ? added : [name, ...known, ...added];
  const found = terms.length > 0 ? discoverGlobs(terms, snapshot.files, await history()) : [];
  const globs = [...new Set([...(entry.globs ?? []), ...found])];
  if (!entry.globs && found.length === 0) {
    const near = nearNames(name, snapshot.files, [...configured.map(([key]) => key), ...maps.map((each) => each.name)]);
    throw notFound(terms, near);
  }
  const toSave = terms.length > 0 ? { globs, ...(added.length > 0 && { aliases: [...known, ...added] }) } : {};
  const translation = translateAll(globs, snapshot.files);
  if (translation.files.length === 0) warnings.push(`The globs of "${name}" match no file yet.`);
  return { name, source: configFile, isDiscovered: found.length > 0, related, ...translation, toSave, warnings };
}

/** Whether a path, which need not exist yet, is in one of these features. */
export async function featureMatcher(
  names: readonly string[],
  facts: Pick<Facts, 'snapshot' | 'history'>,
  choices: Pick<ScopeChoices, 'config' | 'configFile'>,
): Promise<(path: string) => boolean> {
  const features = await Promise.all(names.map((name) => findFeature(name, [], facts, choices)));
  const entryFor = editEntryFinder(
    featureEntries(features.map(({ patterns, name }) => ({ patterns, evidence: name }))),
  );
  return (path) => entryFor(path) !== undefined;
}

/** Undefined where the config names no feature and no commits. `fixed` is the baseline with the pins. */
export async function featureScope(
  facts: Facts,
  choices: ScopeChoices,
  fixed: readonly PathEntry[],
): Promise<FeatureScope | undefined> {
  const { snapshot } = facts;
  const { config, configFile, aliases, range } = choices;
  const { names = [], withRelated = false } = config.byFeature ?? {};
  const fresh = typeof range === 'string' ? await globsOfRange(snapshot, range) : undefined;
  const globs = range === undefined ? config.byCommits?.paths : fresh?.globs;
  if (names.length === 0 && !globs) return undefined;

  const warnings = [...(fresh?.warnings ?? [])];
  const fixedFor = editEntryFinder(fixed);
  const parts: ScopePart[] = [];
  const features: FeatureScope['features'][number][] = [];
  for (const name of names) {
    const feature = await findFeature(name, aliasesOf(name, names, aliases), facts, choices);
    const suggested = await relatedFiles(
      snapshot,
      await facts.history(),
      new Set(feature.files),
      (path) => !fixedFor(path),
    );
    const offered = suggested.map(({ path }) => path).filter((path) => !TASK_FILE.test(path));
    const related = withRelated ? (feature.related ?? offered) : [];
    parts.push(
      { patterns: feature.patterns, evidence: `the feature ${name}` },
      { patterns: translateAll(related, snapshot.files).patterns, evidence: `related to ${name}` },
    );
    const toSave = withRelated && !feature.related ? { ...feature.toSave, related } : feature.toSave;
    features.push({ ...feature, suggested, toSave });
    // Several features can get the same warning from one map.
    warnings.push(...feature.warnings.filter((warning) => !warnings.includes(warning)));
    if (feature.files.length > LARGE_SHARE * snapshot.files.length) {
      warnings.push(
        `"${name}" takes ${percent(feature.files.length, snapshot.files.length)}% of the repository (${count(feature.files.length, 'file')}). If that is more than you mean, narrow its entry in ${feature.source}.`,
      );
    }
  }
  const places = globs && { globs, ...translateAll(globs, snapshot.files), ...(fresh && { commits: fresh.commits }) };
  if (places) parts.push({ patterns: places.patterns, evidence: 'touched by the sample commits' });

  const entries = featureEntries(parts);
  const isInScope = editEntryFinder(entries);
  const maps = [...new Set(features.map(({ source }) => source))].filter((path) => path !== configFile);
  const asks = (paths: readonly string[], evidence: string): PathEntry[] =>
    paths
      .filter((path) => isInScope(path) && !fixedFor(path))
      .map((path) => editEntry('ask', 'guard', escapePattern(path), evidence));
  const taskFiles = snapshot.files.filter((path) => TASK_FILE.test(path));
  const guards = [...asks(maps, 'it maps the feature'), ...asks(taskFiles, 'it says what the tasks run')];
  return { entries, guards, features, places, warnings };
}
