// `perms init --managed DIR` writes the policy's limits as an administrator's files. They hold in every repository, so
// nothing is taken from this one but its config. It installs nothing.

import { resolve } from 'node:path';
import { AGENTS, chooseAgents } from '../../agents/index.ts';
import { firstFaults } from '../../agents/shared/settings.ts';
import { withoutSecrets } from '../../catalog/credentials.ts';
import type { Agent } from '../../model/agent.ts';
import type { AgentId, ChangeJson } from '../../model/api.d.ts';
import type { Entry } from '../../model/entry.ts';
import { asManaged } from '../../model/manifest.ts';
import type { Policy } from '../../model/policy.ts';
import { locationOf, type Settings } from '../../model/settings.ts';
import type { Snapshot } from '../../model/snapshot.ts';
import { baseline } from '../../policy/baseline.ts';
import { planCommands } from '../../policy/commands/index.ts';
import { overridesOf } from '../../policy/overrides.ts';
import { applyPins } from '../../policy/pins.ts';
import { translateAlternatives } from '../../policy/user-glob.ts';
import { ChangeSet } from '../../project/change-set.ts';
import type { Config } from '../../project/config.ts';
import { readTeamPolicy } from '../../project/extends.ts';
import {
  EMPTY_LOCK,
  formatLock,
  interimLock,
  MANAGED_LOCK_FILE as LOCK_FILE,
  type Lock,
  readLock,
} from '../../project/lock.ts';
import { mergeEntries, withoutGenerated } from '../../project/merge.ts';
import { diskKind, diskRealPath, listDiskFolder, portablePath, readDiskFile } from '../../repo/disk.ts';
import { withChanges } from '../../repo/overlay.ts';
import { PermsError } from '../../util/errors.ts';
import { isInside, joinPath, relativeInside, resolvePath } from '../../util/paths.ts';
import { sample } from '../../util/words.ts';
import { changeJson } from '../shared/file-diff.ts';
import { openWorkspace } from '../shared/workspace.ts';
import type { InitOptions } from './run.ts';

interface ManagedOptions extends Pick<InitOptions, 'cwd' | 'agent' | 'dryRun'> {
  readonly managed: string;
  readonly check?: boolean | undefined;
  readonly remove?: boolean | undefined;
}

interface ManagedFile {
  readonly agent: AgentId;
  readonly path: string;
  /** The folder from which the agent reads it on this operating system. */
  readonly installIn: string;
  readonly rules: number;
  /** What the policy wants and the file cannot say. */
  readonly losses: readonly { readonly message: string; readonly paths: readonly string[] }[];
}

export interface ManagedResult {
  readonly version: 1;
  readonly dryRun: boolean;
  readonly changes: readonly ChangeJson[];
  readonly files: readonly ManagedFile[];
  readonly warnings: readonly string[];
}

function folderSnapshot(root: string): Snapshot {
  return {
    root,
    files: [],
    ignored: async () => [],
    read: async (path) => readDiskFile(resolvePath(root, path)),
    list: async (folder) => listDiskFolder(resolvePath(root, folder)),
    kindOf: diskKind,
    realPath: diskRealPath,
  };
}

/** The denies and gates of a repository that has no files, and uses every tool. */
async function limitsOf(config: Config, root: string): Promise<Pick<Policy, 'paths' | 'commands' | 'wrappers'>> {
  const empty: Snapshot = { ...folderSnapshot(root), read: async () => undefined, kindOf: () => undefined };
  const { entries } = applyPins(await baseline(empty, AGENTS, [], []), config, empty, AGENTS);
  const { commands } = await planCommands(empty, config, () => false, true);
  return {
    paths: entries.filter(({ verdict }) => verdict !== 'allow'),
    commands: commands.filter(({ verdict }) => verdict !== 'allow'),
    wrappers: config.commands?.wrappers,
  };
}

function inexactPinWarnings({ pins = {} }: Config): string[] {
  const globs = Object.keys(pins).filter(
    (glob) => pins[glob] !== 'allow' && translateAlternatives(glob, [], 'deny').some(({ isExact }) => !isExact),
  );
  return globs.length > 0
    ? [`No rule can say ${sample(globs)} without a repository's files, so that pin is left out.`]
    : [];
}

export async function initManaged(options: ManagedOptions): Promise<ManagedResult> {
  const workspace = await openWorkspace(options);
  const root = diskRealPath(portablePath(resolve(workspace.cwd, options.managed)));
  if (AGENTS.some(({ manifest: { managed } }) => managed && isInside(diskRealPath(managed.folder), root)))
    throw new PermsError(
      `will not write in ${root}, where the files would be in force at once`,
      'name another folder, review the files, and then copy them',
    );
  const folder = folderSnapshot(root);
  const shown = (path: string): string => joinPath(relativeInside(workspace.cwd, root) ?? root, path);
  const old = (await readLock(folder, asManaged(AGENTS), LOCK_FILE)) ?? EMPTY_LOCK;
  const team = options.remove ? undefined : await readTeamPolicy(workspace.snapshot, AGENTS, false);
  if (team?.missing[0]) throw team.missing[0];
  const config = team?.config ?? { version: 1 };

  const context = { ...workspace.context, managedFolder: '' };
  const read = (agent: Agent, view: Snapshot): Promise<Settings> => agent.read(view, context, ['managed']);
  const [policy, handWritten] = [await limitsOf(config, root), await withoutGenerated(folder, old)];
  // An agent's file is never dropped by leaving it out of `--agent`, since that would take its denies away.
  const chosen = chooseAgents(options.agent ?? 'all', workspace.snapshot);
  const agents = AGENTS.filter(
    (agent) =>
      !options.remove &&
      (chosen.includes(agent) || old.entries.some(({ file }) => file === agent.manifest.managed?.file)),
  );
  const compiled = await Promise.all(
    agents.map(async (agent) => agent.compileManaged?.(policy, await read(agent, handWritten))),
  );
  const { texts, owned, made } = await mergeEntries(
    folder,
    old,
    compiled.flatMap((each): readonly Entry[] => each?.entries ?? []),
  );

  const files: ManagedFile[] = [];
  const warnings: string[] = [
    ...overridesOf(team?.layers ?? [], workspace.snapshot).map(({ summary }) => `${summary}.`),
    ...inexactPinWarnings(config),
  ];
  for (const [index, agent] of agents.entries()) {
    const [{ managed }, losses] = [agent.manifest, compiled[index]?.losses ?? []];
    if (!managed) continue;
    const settings = await read(agent, withChanges(folder, texts));
    const [fault] = firstFaults(settings.files);
    if (fault)
      throw new PermsError(
        `with the generated rules in it, ${shown(locationOf(fault))} would have a fault: ${fault.message}`,
        `nothing was written. \`perms lint ${shown(managed.file)}\` checks the file as it is, and a list of rules there has to be written as tables`,
      );
    warnings.push(
      ...losses.filter(({ isGrave, paths }) => isGrave && paths.length === 0).map(({ message }) => `${message}.`),
    );
    files.push({
      agent: agent.id,
      path: shown(managed.file),
      installIn: managed.folder,
      rules: settings.rules.length,
      losses: losses
        .filter(({ isGrave, paths }) => !isGrave || paths.length > 0)
        .map(({ message, paths }) => ({ message, paths })),
    });
  }

  const lock: Lock = { ...EMPTY_LOCK, entries: owned, made };
  const changeSet = await ChangeSet.of(folder, texts, {
    path: LOCK_FILE,
    interim: formatLock(interimLock(old, lock)),
    final: options.remove ? undefined : formatLock(lock),
  });
  const dryRun = Boolean(options.dryRun || options.check);
  if (!dryRun) changeSet.apply();
  const changes = changeSet.changes.map((change) =>
    changeJson({ ...change, path: shown(change.path) }, Boolean(options.dryRun) && change.path !== LOCK_FILE),
  );
  return withoutSecrets({ version: 1, dryRun, changes, files, warnings });
}
