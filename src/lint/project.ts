// Loads what the checks look at: one session for each agent and each folder that has settings for it.
import { AGENTS } from '../agents/index.ts';
import { ownFiles } from '../agents/shared/linting.ts';
import { foldersWithManaged, foldersWithSettings } from '../facts/settings-folders.ts';
import { type Agent, type Context, startedIn } from '../model/agent.ts';
import type { Advice, CheckMeta, Findings, Linter, Project } from '../model/lint.ts';
import { Session } from '../model/session.ts';
import type { Scope } from '../model/settings.ts';
import type { Snapshot } from '../model/snapshot.ts';
import type { PathPattern } from '../patterns/path-pattern.ts';
import type { Config } from '../project/config.ts';
import type { Move } from '../repo/renames.ts';
import { joinPath } from '../util/paths.ts';
import { sample } from '../util/words.ts';

export interface LoadedProject extends Project {
  readonly config: Config | undefined;
  readonly scopes: readonly Scope[];
  readonly sessions: readonly Session[];
  /** Maps each session to the same one without personal settings, or to itself if it loads none. */
  readonly shared: ReadonlyMap<Session, Session>;
  readonly linters: ReadonlyMap<Agent, Linter>;
  /** Only with `--staged`, and only if the commit will move files. */
  readonly staged?: StagedMoves | undefined;
  /** The settings are a template or another file that no agent loads, so the lock does not describe them. */
  readonly isSample?: boolean | undefined;
}

export interface StagedMoves {
  readonly moves: readonly Move[];
  /** The last commit. */
  readonly before: Snapshot;
}

/** A check that applies to every agent. It runs once for each session. */
export interface Check extends Pick<CheckMeta, 'id' | 'stage' | 'summary' | 'exampleMove' | 'needsRepository'> {
  /** The full explanation is this, then each agent's own, then `closing`. */
  readonly explanation?: string;
  readonly closing?: string;
  run?(session: Session, linter: Linter, project: LoadedProject): Findings;
}

export async function loadLinters(agents = AGENTS): Promise<Map<Agent, Linter>> {
  return new Map(await Promise.all(agents.map(async (agent) => [agent, (await agent.linter?.()) ?? {}] as const)));
}

export async function loadProject(
  snapshot: Snapshot,
  context: Context,
  scopes: readonly Scope[],
  { entries, config, staged, isSample }: Pick<LoadedProject, 'entries' | 'config' | 'staged' | 'isSample'>,
): Promise<LoadedProject> {
  const shared = new Map<Session, Session>();
  for (const agent of AGENTS) {
    const { folder: name } = agent.manifest;
    for (const folder of foldersWithSettings(snapshot, await snapshot.ignored(), agent, entries)) {
      const here = startedIn({ ...context, disk: snapshot }, folder);
      const session = await Session.open(agent, snapshot, here, scopes);
      // Settings that `init` wrote and someone deleted are still expected.
      const isExpected = folder === '' && entries.some(({ file }) => file.startsWith(`${name}/`));
      if (ownFiles(session).length === 0 && !isExpected) continue;
      const isAllShared = !scopes.includes('user') && session.settings.files.every(({ scope }) => scope === 'project');
      shared.set(session, isAllShared ? session : await Session.open(agent, snapshot, here, ['project']));
    }
    for (const managedFolder of await foldersWithManaged(snapshot, agent, isSample)) {
      const session = await Session.open(agent, snapshot, { ...context, disk: snapshot, managedFolder }, ['managed']);
      shared.set(session, session);
    }
  }
  return {
    snapshot,
    entries,
    config,
    staged,
    isSample,
    scopes,
    sessions: [...shared.keys()],
    shared,
    linters: await loadLinters([...new Set([...shared.keys()].map(({ agent }) => agent))]),
  };
}

export function teamSessionOf(project: LoadedProject, session: Session): Session {
  return project.shared.get(session) ?? session;
}

/** The same agent's session at the root, if that has settings of its own. */
export function rootSessionOf({ sessions }: LoadedProject, session: Session): Session | undefined {
  return sessions.find((each) => each.agent === session.agent && each.folder === '' && isAboutRepository(each));
}

export function lintedPaths({ sessions }: LoadedProject): string[] {
  return sessions.flatMap((session) => ownFiles(session).map(({ path }) => path));
}

/** False where the only settings are the user's or an administrator's, which are not about this repository. */
export function isAboutRepository(session: Session): boolean {
  const files = ownFiles(session);
  return files.length === 0 || files.some(({ scope }) => scope === 'project' || scope === 'local');
}

/** The agent's advice on denying these paths, or else generic advice at the top of its last settings file. */
export function denyAdvice(
  session: Session,
  linter: Linter,
  access: 'edit' | 'read',
  patterns: readonly PathPattern[],
): Advice {
  if (linter.adviseDeny) return linter.adviseDeny(session, access, patterns);
  const file = session.settings.files.at(-1) ?? {
    path: joinPath(session.folder, session.agent.manifest.folder),
    text: '',
  };
  return {
    place: { file, range: { offset: 0, length: 0 } },
    text: `add a rule that denies ${access}ing ${sample(patterns, 4)}`,
  };
}
