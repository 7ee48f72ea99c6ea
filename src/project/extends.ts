// The shared policies that a config names under `extends`. They are data: nothing is run or fetched. The lock keeps a
// copy of each, so every command but `init` works where a package is not installed, or on a commit.
import { posix } from 'node:path';
import type { AgentInfo } from '../model/manifest.ts';
import { realInside, type Snapshot } from '../model/snapshot.ts';
import { VERDICTS } from '../model/verdict.ts';
import { hasFile } from '../repo/listing.ts';
import { valueAt } from '../util/collections.ts';
import type { PermsError } from '../util/errors.ts';
import { nodeAt, parseJson } from '../util/json-tree.ts';
import { isAbsolute, parentOf, relativeInside, resolvePath } from '../util/paths.ts';
import type { SourceFile } from '../util/source-file.ts';
import { CONFIG_FILE, type Config, parseConfig } from './config.ts';
import { type LockedPolicy, readLock } from './lock.ts';
import { errorAt } from './stored-file.ts';

/** One file of the team's policy. A package's file has the path `node_modules/NAME/…`, wherever it is installed. */
export interface Layer extends SourceFile {
  readonly config: Config;
}

export interface TeamPolicy {
  /** All the layers as one. */
  readonly config: Config;
  /** The shared policies, and last the repository's own config. A later one overrides an earlier one. */
  readonly layers: readonly Layer[];
  /** An error for each shared policy that was not found. */
  readonly missing: readonly PermsError[];
}

const PACKAGE_FILE = 'perms.jsonc';
const MOST_LAYERS = 32;
const OF_REPOSITORY = 'agents byFeature byCommits features startFolders cap capFolder openGit'.split(' ');

/** The keys of a shared policy that are about one repository, and so are not inherited. */
export function uninheritedKeys({ config }: Layer): string[] {
  return [
    ...OF_REPOSITORY.filter((key) => key in config),
    ...(config.byCoverage?.reports ? ['byCoverage.reports'] : []),
    ...(config.lint?.exceptions ? ['lint.exceptions'] : []),
  ];
}

function mergeLayers(layers: readonly Layer[]): Config {
  const configs = layers.map(({ config }) => config);
  const own = configs.at(-1) as Config;
  if (configs.length === 1) return own;
  const last = <Key extends keyof Config>(key: Key): Config[Key] | undefined =>
    configs.findLast((config) => config[key] !== undefined)?.[key];
  const joined = <Table extends object>(tableOf: (config: Config) => Table | undefined): Table | undefined =>
    configs.some(tableOf) ? Object.assign({}, ...configs.map(tableOf)) : undefined;
  return {
    ...own,
    // Shared thresholds do not make a repository follow coverage, since it may have no report.
    byCoverage: own.byCoverage && { ...joined((each) => each.byCoverage), reports: own.byCoverage.reports },
    maxRules: last('maxRules'),
    unattended: last('unattended'),
    enforce: last('enforce'),
    sandbox: last('sandbox'),
    budget: joined((each) => each.budget),
    gates: joined((each) => each.gates),
    pins: joined((each) => each.pins),
    readPins: joined((each) => each.readPins),
    commands: Object.fromEntries(
      [...VERDICTS, 'wrappers' as const].map((list) => [
        list,
        [...new Set(configs.flatMap((each) => each.commands?.[list] ?? []))],
      ]),
    ),
    // The repository's own come first, so that each keeps its index.
    tests: configs.toReversed().flatMap((each) => each.tests ?? []),
    lint: { ...own.lint, severity: joined((each) => each.lint?.severity) },
  };
}

/** The last of these layers that sets a key, such as `['gates', 'deploy']`. */
export function layerWith(layers: readonly Layer[], keys: readonly string[]): Layer | undefined {
  return layers.findLast(({ config }) => valueAt(config, keys) !== undefined);
}

/** A layer's path, and the absolute paths at which its file may lie. `location` is that of the file that names it. */
function targetOf(written: string, from: string, location: string): { path: string; places: string[] } {
  if (/^\.\.?\//.test(written))
    return { path: posix.join(parentOf(from), written), places: [resolvePath(parentOf(location), written)] };
  const path = posix.join('node_modules', written, /^(@[^/]+\/)?[^/]+\/?$/.test(written) ? PACKAGE_FILE : '');
  const places: string[] = [];
  for (let folder = parentOf(location); folder !== ''; folder = parentOf(folder)) places.push(`${folder}/${path}`);
  return { path, places };
}

/**
 * `locked` are the lock's copies, which stand for the files that git does not share. Without them, as for `init`, each
 * file is read from where it lies.
 */
export async function extendConfig(
  own: Layer,
  snapshot: Snapshot,
  agents: readonly AgentInfo[],
  locked: readonly LockedPolicy[] = [],
): Promise<TeamPolicy> {
  const [layers, missing] = [[] as Layer[], [] as PermsError[]];

  async function textOf(path: string, place: string | undefined): Promise<string | undefined> {
    const real = place && realInside(snapshot, place);
    const copy = locked.find(({ file }) => file === path);
    if (copy && !(real && hasFile(snapshot.files, real))) return JSON.stringify(copy.policy);
    return place && snapshot.read(relativeInside(snapshot.root, place) ?? place);
  }

  async function add(layer: Layer, location: string, chain: readonly string[]): Promise<void> {
    for (const [index, given] of (layer.config.extends ?? []).entries()) {
      const fault = (message: string, help: string): PermsError =>
        errorAt(layer, nodeAt(parseJson(layer, 'jsonc').tree, ['extends', index])?.offset ?? 0, message, help);
      const written = given.trim().replaceAll('\\', '/');
      if (isAbsolute(written) || /^~|:\/\//.test(written))
        throw fault(`"${given}" is not the same file for everyone`, 'give a path from this file, or a package');
      const { path, places } = targetOf(written, layer.path, location);
      const place = places.find((each) => snapshot.kindOf(each) === 'file');
      if (chain.includes(path))
        throw fault(`the policies extend each other: ${[...chain, path].join(' > ')}`, 'remove one of these links');
      if (layers.some((each) => each.path === path)) continue;
      if (layers.length + chain.length > MOST_LAYERS)
        throw fault(`more than ${MOST_LAYERS} policies are extended`, 'merge some of them');
      const text = await textOf(path, place);
      if (text === undefined) {
        const help = written.startsWith('.')
          ? `a path counts from the folder of ${layer.path}`
          : 'install the package. A path has to start with ./ or ../';
        missing.push(fault(`cannot extend "${given}": there is no file ${path}`, help));
        continue;
      }
      const shared = { path, text, config: parseConfig({ path, text }, agents) };
      // As in Node, a package finds its own dependencies from where it really lies.
      await add(shared, place ? snapshot.realPath(place) : resolvePath(snapshot.root, path), [...chain, path]);
    }
    layers.push(layer);
  }

  await add(own, resolvePath(snapshot.root, own.path), [own.path]);
  return { config: mergeLayers(layers), layers, missing };
}

/**
 * The team's policy as the last `init` saw it, with today's version of each file that git shares. Without `isAsLocked`,
 * the installed packages are read too.
 */
export async function readTeamPolicy(
  snapshot: Snapshot,
  agents: readonly AgentInfo[],
  isAsLocked = true,
): Promise<TeamPolicy | undefined> {
  const text = await snapshot.read(CONFIG_FILE);
  if (text === undefined) return undefined;
  const own = { path: CONFIG_FILE, text, config: parseConfig({ path: CONFIG_FILE, text }, agents) };
  const lock = isAsLocked && own.config.extends?.length ? await readLock(snapshot, agents) : undefined;
  return extendConfig(own, snapshot, agents, lock?.extends);
}

export async function teamConfig(snapshot: Snapshot, agents: readonly AgentInfo[]): Promise<Config> {
  return (await readTeamPolicy(snapshot, agents))?.config ?? { version: 1 };
}

export function lockedPolicies(layers: readonly Layer[]): LockedPolicy[] {
  return layers.slice(0, -1).map(({ path, config: { $schema: _, ...policy } }) => ({ file: path, policy }));
}
