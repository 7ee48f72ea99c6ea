// `perms init --by-feature` with no name lists the features that it could be given. It writes nothing.

import { AGENTS } from '../../agents/index.ts';
import { withoutSecrets } from '../../catalog/credentials.ts';
import { findReports } from '../../facts/coverage/find.ts';
import { measureCoverage } from '../../facts/coverage/measure.ts';
import { discoverFiles } from '../../facts/features/discover.ts';
import { likelyNames } from '../../facts/features/likely.ts';
import { featureKey } from '../../facts/features/words.ts';
import { fileKinds, routineKind } from '../../facts/file-kind.ts';
import { readHistory } from '../../facts/history.ts';
import { STUDIED_COMMITS } from '../../facts/index.ts';
import type { Snapshot } from '../../model/snapshot.ts';
import { mappedFeatures } from '../../policy/mapped-features.ts';
import { translateAll } from '../../policy/user-glob.ts';
import { CONFIG_FILE, type Config, configuredFeatures } from '../../project/config.ts';
import { teamConfig } from '../../project/extends.ts';
import { type LockedCoverage, readLock } from '../../project/lock.ts';
import { sumOf, uniqueBy } from '../../util/collections.ts';
import { PermsError } from '../../util/errors.ts';
import { openWorkspace, userPath } from '../shared/workspace.ts';
import type { InitOptions } from './run.ts';

const MOST_GUESSES = 25;
/** A name that matches more than this share and this many files is the project's or a package's, not a feature's. */
const WIDEST = { share: 0.3, files: 100 };

export interface LikelyFeature {
  readonly name: string;
  /** The file that maps it. Null for one that was found from names. */
  readonly source: string | null;
  readonly files: number;
  /** Null where none of its source files is measured. */
  readonly coverage: { readonly covered: number; readonly total: number; readonly unmeasured: number } | null;
}

export interface LikelyFeatures {
  readonly version: 1;
  /** In the whole repository. */
  readonly files: number;
  readonly features: readonly LikelyFeature[];
  readonly warnings: readonly string[];
}

interface Suggestion {
  readonly name: string;
  readonly aliases: readonly string[];
  readonly source: string | null;
  readonly paths: readonly string[];
}

/** Reports that were asked for, else the lock's figures, else reports that happen to be there. */
async function figuresOf(
  snapshot: Snapshot,
  config: Config,
  asked: readonly string[] | undefined,
): Promise<{ figures?: LockedCoverage | undefined; warnings: readonly string[] }> {
  if (!asked) {
    const locked = (await readLock(snapshot, AGENTS))?.coverage;
    if (locked || (await findReports(snapshot)).length === 0) return { figures: locked, warnings: [] };
  }
  try {
    const measured = await measureCoverage(snapshot, asked?.length ? asked : asked && config.byCoverage?.reports);
    const figures = new Map([...measured.files].map(([path, { covered, total }]) => [path, [covered, total] as const]));
    return { figures, warnings: measured.warnings };
  } catch (error) {
    if (asked || !(error instanceof PermsError)) throw error;
    return { warnings: [`Coverage is left out: ${error.message}`] };
  }
}

export async function likelyFeatures(options: InitOptions = {}): Promise<LikelyFeatures> {
  if (options.alias || options.withRelated !== undefined || options.byCommits !== undefined) {
    throw new PermsError('--by-feature has no name', 'give one, or leave out the other flags to list the likely ones');
  }
  const workspace = await openWorkspace(options);
  const { snapshot } = workspace;
  const { files } = snapshot;
  const config = await teamConfig(snapshot, AGENTS);
  const asked = options.byCoverage ? options.byCoverage.map((path) => userPath(workspace, path)) : undefined;
  const { figures, warnings: coverageWarnings } = await figuresOf(snapshot, config, asked);
  const [kindOf, history] = await Promise.all([fileKinds(snapshot), readHistory(snapshot.root, STUDIED_COMMITS)]);
  const isSource = (path: string): boolean => kindOf(path) === 'source';

  const { features: inMaps, warnings: mapWarnings } = await mappedFeatures(snapshot);
  const warnings = [...coverageWarnings, ...mapWarnings];
  const maps = inMaps.flatMap(({ name, aliases, source, files: filesOf }): Suggestion[] => {
    try {
      return [{ name, aliases, source, paths: filesOf() }];
    } catch (error) {
      if (!(error instanceof PermsError)) throw error;
      warnings.push(error.message);
      return [];
    }
  });
  const configured = configuredFeatures(config).flatMap(([name, { globs, aliases = [] }]): Suggestion[] => {
    if (!globs && maps.some((each) => featureKey(each.name) === featureKey(name))) return [];
    const paths = globs ? translateAll(globs, files).files : discoverFiles([name, ...aliases], files, history);
    return [{ name, aliases, source: CONFIG_FILE, paths }];
  });
  const mapped = uniqueBy([...configured, ...maps], ({ name }) => featureKey(name));

  const taken = new Set(mapped.flatMap(({ name, aliases }) => [name, ...aliases].map(featureKey)));
  const guesses: Suggestion[] = [];
  const written = files.filter((path) => !['vendored', 'generated'].includes(kindOf(path)) && !routineKind(path));
  const names = likelyNames(written).filter(({ name, places }) => places > 1 && !taken.has(featureKey(name)));
  for (const { name } of names.slice(0, 4 * MOST_GUESSES)) {
    if (guesses.length === MOST_GUESSES) break;
    const paths = discoverFiles([name], files, history);
    const isTooWide = paths.length > Math.max(WIDEST.files, WIDEST.share * files.length);
    if (!isTooWide && paths.some(isSource)) guesses.push({ name, aliases: [], source: null, paths });
  }
  guesses.sort((a, b) => b.paths.length - a.paths.length);

  const features = [...mapped, ...guesses].map(({ name, source, paths }): LikelyFeature => {
    const code = paths.filter(isSource);
    const counts = code.flatMap((path) => (figures?.has(path) ? [figures.get(path) as readonly [number, number]] : []));
    const [covered, total] = [sumOf(counts, (each) => each[0]), sumOf(counts, (each) => each[1])];
    const coverage = total === 0 ? null : { covered, total, unmeasured: code.length - counts.length };
    return { name, source, files: paths.length, coverage };
  });
  return withoutSecrets({ version: 1, files: files.length, features, warnings });
}
