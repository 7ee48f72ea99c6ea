// What one run of `init` starts from. Most flags are saved in the config, so that a plain rerun gives the same rules.

import { AGENTS, type AgentChoice, chooseAgents } from '../../agents/index.ts';
import { jobNames } from '../../cap/job.ts';
import type { Agent } from '../../model/agent.ts';
import type { CommonOptions } from '../../model/api.d.ts';
import { foldersWritten } from '../../model/manifest.ts';
import type { Snapshot } from '../../model/snapshot.ts';
import type { FeatureScope } from '../../policy/features.ts';
import { expandStartFolders, startFiles } from '../../policy/start-folders.ts';
import {
  CONFIG_FILE,
  type Config,
  configuredFeatures,
  fractionError,
  mergeConfigs,
  parseConfig,
} from '../../project/config.ts';
import { settleConflicts } from '../../project/conflicts.ts';
import { extendConfig, type Layer } from '../../project/extends.ts';
import { refuseTracked } from '../../project/git-exclude.ts';
import { JsonDraft } from '../../project/json-draft.ts';
import { EMPTY_LOCK, type Lock, lockFor, readLock } from '../../project/lock.ts';
import { withoutGenerated } from '../../project/merge.ts';
import { LOCAL_STORE, type Store, storeFor } from '../../project/store.ts';
import { sortedUnique } from '../../repo/listing.ts';
import { workingTreeWithIgnored } from '../../repo/working-tree.ts';
import { PermsError } from '../../util/errors.ts';
import { isAbsolute } from '../../util/paths.ts';
import { listed } from '../../util/words.ts';
import { openWorkspace, userPath, type Workspace } from '../shared/workspace.ts';

export interface InitOptions extends CommonOptions {
  readonly agent?: AgentChoice | undefined;
  /** Reports to read, or an empty list to look for them. False stops following coverage. */
  readonly byCoverage?: readonly string[] | false | undefined;
  /** False removes the feature scope. */
  readonly byFeature?: readonly string[] | false | undefined;
  readonly alias?: readonly string[] | undefined;
  readonly withRelated?: boolean | undefined;
  readonly byCommits?: string | false | undefined;
  readonly unattended?: boolean | undefined;
  readonly enforce?: boolean | undefined;
  readonly sandbox?: boolean | undefined;
  readonly local?: boolean | undefined;
  readonly allowAt?: number | undefined;
  readonly denyBelow?: number | undefined;
  readonly maxRules?: number | undefined;
  /** Follow a report that is far below the last one, which is otherwise refused as partial. */
  readonly acceptDrop?: boolean | undefined;
  readonly dryRun?: boolean | undefined;
}

export interface Run extends Workspace {
  readonly options: InitOptions;
  readonly store: Store;
  readonly isLocal: boolean;
  readonly lock: Lock;
  /** The same as `lock`, except with `--local`, where the team may have none. */
  readonly teamLock: Lock | undefined;
  /** The config file, with this run's flags saved in it. It is written with the rest, in the last step. */
  readonly draft: JsonDraft;
  /** What `draft` says. */
  readonly ownConfig: Config;
  /** The files of the team's policy, with its own config last. */
  readonly layers: readonly Layer[];
  /** Those as one, and with `--local` the person's config over them. */
  readonly config: Config;
  readonly agents: readonly Agent[];
  readonly startFolders: readonly string[];
  /** What is amiss in the config, and does not stop the run. */
  readonly warnings: readonly string[];
  /** Only for `--check`, whose snapshot hides ignored files: the whole workspace, where fresh reports lie. */
  readonly checked: Workspace | undefined;
}

/** An editor can find the schema only where perms is one of the repository's own packages. */
const SCHEMA_FILE = 'node_modules/agent-perms/schemas/config.schema.json';

const LOCAL_AGENTS = AGENTS.filter(({ manifest }) => manifest.localFile);

export function localFilesOf(agents: readonly Agent[]): string[] {
  return agents.flatMap(({ manifest }) => manifest.localFile ?? []);
}

async function requireLocalSupport({ root }: Snapshot, choice: AgentChoice | undefined): Promise<void> {
  const unfit = AGENTS.find((agent) => agent.id === choice && !LOCAL_AGENTS.includes(agent));
  if (unfit) {
    throw new PermsError(
      `--local is for ${listed(LOCAL_AGENTS.map(({ title }) => title))} only, since ${unfit.title} has no personal file in a project`,
      `leave out --local to scope ${unfit.title}`,
    );
  }
  await refuseTracked(root, localFilesOf(LOCAL_AGENTS));
}

function localAgents(choice: AgentChoice | undefined, snapshot: Snapshot): readonly Agent[] {
  const chosen = chooseAgents(choice, snapshot).filter((agent) => LOCAL_AGENTS.includes(agent));
  return chosen.length > 0 ? chosen : LOCAL_AGENTS.slice(0, 1);
}

/** `--agent` adds an agent and never drops one, since that would take its denies away. Only the config drops one. */
function teamAgents(
  choice: AgentChoice | undefined,
  snapshot: Snapshot,
  config: Config | undefined,
  lock: Lock,
): readonly Agent[] {
  const added = choice || !config?.agents ? chooseAgents(choice, snapshot) : [];
  const isInUse = (agent: Agent): boolean =>
    config?.agents?.includes(agent.id) ?? lockFor(agent, lock).entries.length > 0;
  return AGENTS.filter((agent) => isInUse(agent) || added.includes(agent));
}

function checkRange(flag: string, value: number | undefined, most: number, isWhole = false): void {
  if (value === undefined || (value >= 0 && value <= most && (!isWhole || Number.isInteger(value)))) return;
  throw new PermsError(`${flag} takes a ${isWhole ? 'whole ' : ''}number from 0 to ${most}`);
}

function checkPercent(flag: string, value: number | undefined): void {
  checkRange(flag, value, 100);
  const fault = fractionError(value);
  if (fault) throw new PermsError(`${flag} ${fault}`);
}

function saveFlags(draft: JsonDraft, workspace: Workspace, options: InitOptions): void {
  const { byCoverage, allowAt, denyBelow, maxRules } = options;
  if (byCoverage === false) draft.remove('byCoverage');
  else if (byCoverage) {
    draft.container('byCoverage', 'object');
    // A path outside the repository means nothing on a teammate's machine.
    const reports = byCoverage.map((path) => userPath(workspace, path));
    if (reports.length > 0 && !reports.some(isAbsolute)) draft.save('byCoverage.reports', reports);
  }
  if ((allowAt ?? denyBelow) !== undefined && !draft.node('byCoverage')) {
    throw new PermsError('--allow-at and --deny-below apply to coverage', 'add --by-coverage');
  }
  draft.save('byCoverage.allowAt', allowAt);
  draft.save('byCoverage.denyBelow', denyBelow);
  draft.save('maxRules', maxRules);
  for (const key of ['unattended', 'enforce', 'sandbox'] as const) {
    // To override a `true` in the team's config or in a shared policy, `false` has to be stored.
    if (options[key] === false && !options.local && !draft.node('extends')) draft.remove(key);
    else draft.save(key, options[key]);
  }
}

function saveFeatureFlags(draft: JsonDraft, { byFeature, withRelated, alias }: InitOptions): void {
  if (byFeature === false) draft.remove('byFeature');
  else if (byFeature) {
    const names = byFeature.flatMap((each) => each.split(',')).map((name) => name.trim());
    draft.save('byFeature.names', [...new Set(names.filter(Boolean))]);
  }
  if (draft.node('byFeature.names')?.children?.length === 0)
    throw new PermsError(
      'no feature is named',
      '`perms init --by-feature` lists likely ones, and `--no-by-feature` removes the strategy',
    );
  if ((withRelated !== undefined || alias) && !draft.node('byFeature')) {
    throw new PermsError('--with-related and --alias apply to a feature', 'add --by-feature NAME');
  }
  if (withRelated === false) draft.remove('byFeature.withRelated');
  else draft.save('byFeature.withRelated', withRelated);
}

/** Saves the globs that this run found for `--by-commits` and for each feature. */
export function saveFeatureScope({ draft, config, options }: Run, scope: FeatureScope | undefined): void {
  if (options.byCommits === false) draft.remove('byCommits');
  else if (options.byCommits !== undefined) draft.save('byCommits.paths', scope?.places?.globs);
  for (const { name, toSave } of scope?.features ?? []) {
    if (Object.keys(toSave).length === 0) continue;
    const at = `features.${name.replaceAll('.', '-')}`;
    if (draft.node(at)?.type === 'array') draft.override(at, '{}');
    // A personal entry replaces the team's, so a new one starts as a copy of it.
    const old = draft.node(at)?.children?.length ? {} : configuredFeatures(config).find(([key]) => key === name)?.[1];
    for (const [key, value] of Object.entries({ ...old, ...toSave })) draft.save(`${at}.${key}`, value);
  }
}

/** A run for `--check` saves no flag: it compares a report with the config as it is. */
export async function runIn(workspace: Workspace, lock: Lock, options: InitOptions, checked?: Workspace): Promise<Run> {
  const { snapshot } = workspace;
  const store = storeFor(options.local);
  const { isLocal, configFile: path } = store;
  checkPercent('--allow-at', options.allowAt);
  checkPercent('--deny-below', options.denyBelow);
  checkRange('--max-rules', options.maxRules, 2000, true);
  const text = await snapshot.read(path);
  const saved = text === undefined ? undefined : parseConfig({ path, text }, AGENTS);
  const agents = isLocal ? localAgents(options.agent, snapshot) : teamAgents(options.agent, snapshot, saved, lock);

  const draft = new JsonDraft(path, text, lock.made, store.newConfig);
  draft.container('', 'object');
  const ids = agents.map(({ id }) => id);
  if (options.agent && !isLocal) draft.save('agents', ids);
  if (text === undefined && !isLocal && snapshot.kindOf(`${snapshot.root}/${SCHEMA_FILE}`))
    draft.save('$schema', `../${SCHEMA_FILE}`);
  if (!checked) saveFlags(draft, workspace, options);
  saveFeatureFlags(draft, options);
  // Git ignores the jobs of `perms cap`, so the config has to tell the other clones that there are some.
  if (!checked && !isLocal && !draft.node('cap') && jobNames(snapshot.root).length > 0) draft.save('cap', true);

  const teamLock = isLocal ? await readLock(snapshot, AGENTS) : lock;
  const ownConfig = parseConfig({ path, text: draft.text ?? '' }, AGENTS);
  if (isLocal && (ownConfig.extends ?? ownConfig.startFolders))
    throw new PermsError(
      `${path} has "extends" or "startFolders", which are the team's to set`,
      `move that to ${CONFIG_FILE}`,
    );
  const team = {
    path: CONFIG_FILE,
    text: (isLocal ? await snapshot.read(CONFIG_FILE) : draft.text) ?? store.newConfig,
  };
  const own = { ...team, config: isLocal ? parseConfig(team, AGENTS) : ownConfig };
  // One person's scope builds on the policy that the team's rules were made from.
  const extended = await extendConfig(own, (checked ?? workspace).snapshot, AGENTS, isLocal ? teamLock?.extends : []);
  if (extended.missing[0]) throw extended.missing[0];
  const { layers } = extended;
  const config = isLocal ? mergeConfigs(extended.config, ownConfig) : extended.config;
  const { folders: startFolders, warnings } = expandStartFolders(ownConfig.startFolders ?? [], snapshot.files);
  return {
    ...workspace,
    snapshot: await withStartFiles(snapshot, lock, startFiles(startFolders, agents)),
    ...{ options, store, isLocal, lock, teamLock, draft, ownConfig, layers, config, agents, checked },
    startFolders,
    warnings,
  };
}

/** Lists the start folders' files as they will be, so that this run guards them and the next run gives the same rules. */
async function withStartFiles(snapshot: Snapshot, lock: Lock, wanted: readonly string[]): Promise<Snapshot> {
  const earlier = AGENTS.flatMap((agent) => startFiles(foldersWritten(agent, lock.entries), [agent]));
  if (wanted.length + earlier.length === 0) return snapshot;
  const entries = lock.entries.filter(({ file }) => earlier.includes(file) && !wanted.includes(file));
  const { files } = await withoutGenerated(snapshot, { ...lock, entries });
  return { ...snapshot, files: sortedUnique([...files, ...wanted]) };
}

/** A run that writes. Its `snapshot` has no merge conflicts. */
interface OpenRun extends Run {
  /** The files as they are on the disk. */
  readonly onDisk: Snapshot;
  /** The files whose conflicts this run settles. */
  readonly settled: readonly string[];
}

export async function openRun(options: InitOptions): Promise<OpenRun> {
  const workspace = await openWorkspace(options, workingTreeWithIgnored);
  const onDisk = workspace.snapshot;
  const settlement = options.local ? undefined : await settleConflicts(onDisk, AGENTS);
  let snapshot = settlement?.snapshot ?? onDisk;
  if (options.local) await requireLocalSupport(snapshot, options.agent);
  // The team's rules must not depend on one person's scope, so its rules are hidden.
  const localLock = options.local ? undefined : await readLock(snapshot, AGENTS, LOCAL_STORE.lockFile);
  if (localLock) snapshot = { ...(await withoutGenerated(snapshot, localLock)), files: snapshot.files };
  const lock = await readLock(snapshot, AGENTS, storeFor(options.local).lockFile);
  const run = await runIn({ ...workspace, snapshot }, lock ?? EMPTY_LOCK, options);
  return { ...run, onDisk, settled: settlement?.paths ?? [] };
}
