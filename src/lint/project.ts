import { claude } from '../agents/claude/index.ts';
import type { ClaudeSettings } from '../agents/claude/settings/index.ts';
import { codex } from '../agents/codex/index.ts';
import type { CodexSettings } from '../agents/codex/settings/index.ts';
import { isAsideFolder } from '../facts/file-kind.ts';
import type { Agent, Context } from '../model/agent.ts';
import type { Rule, Scope, Settings } from '../model/settings.ts';
import type { Snapshot } from '../model/snapshot.ts';
import type { Config } from '../project/config.ts';
import type { Lock } from '../project/lock.ts';
import { foldersOf } from '../repo/listing.ts';
import { resolvePath } from '../util/paths.ts';
import { Subject } from './subject.ts';

/** All that a check may look at. */
export interface Project {
  readonly snapshot: Snapshot;
  readonly lock: Lock | undefined;
  readonly config: Config | undefined;
  readonly scopes: readonly Scope[];
  readonly claude: readonly Subject<ClaudeSettings>[];
  readonly codex: readonly Subject<CodexSettings>[];
}

/** The same project with each subject changed. */
export function mapSubjects(
  project: Project,
  change: <Loaded extends Settings>(subject: Subject<Loaded>) => Subject<Loaded>,
): Project {
  return { ...project, claude: project.claude.map(change), codex: project.codex.map(change) };
}

export function subjectsOf(project: Project): readonly Subject[] {
  return [...project.claude, ...project.codex];
}

/** A rule that comes from a pin in the config is the team's own decision. */
export function isPinned({ lock }: Project, rule: Rule | undefined): boolean {
  return (lock?.entries ?? []).some(
    (entry) => entry.origin === 'pin' && entry.kind === 'rule' && entry.text === rule?.text,
  );
}

/** The root, and each subfolder that has settings of its own and is no sample or test data. `others` are paths beside its files. */
export function startFolders(snapshot: Snapshot, others: readonly string[], name: string): string[] {
  const marker = `/${name}/`;
  const shared = foldersOf(snapshot.files).filter((folder) => folder.endsWith(`/${name}`));
  const nested = [...shared.map((folder) => `${folder}/`), ...others.filter((path) => path.includes(marker))].map(
    (path) => path.slice(0, path.indexOf(marker)),
  );
  return [
    '',
    ...new Set(nested.filter((folder) => !folder.split('/').some((step) => isAsideFolder(step) || step === name))),
  ];
}

export async function loadProject(
  snapshot: Snapshot,
  context: Context,
  scopes: readonly Scope[],
  { lock, config }: Pick<Project, 'lock' | 'config'>,
): Promise<Project> {
  async function subjectsFor<Loaded extends Settings>(agent: Agent<Loaded>): Promise<Subject<Loaded>[]> {
    const subjects: Subject<Loaded>[] = [];
    for (const folder of startFolders(snapshot, await snapshot.ignored(), `.${agent.id}`)) {
      const here: Context = { ...context, disk: snapshot, cwd: resolvePath(context.root, folder) };
      const all = await agent.read(snapshot, here, scopes);
      const isAllShared =
        !scopes.includes('user') && scopes.includes('project') && all.files.every(({ scope }) => scope === 'project');
      const shared = isAllShared ? all : await agent.read(snapshot, here, ['project']);
      const subject = new Subject(agent, here, all, shared);
      // Settings that `init` wrote and someone deleted are still expected.
      const isExpected = folder === '' && lock?.entries.some(({ file }) => file.startsWith(`.${agent.id}/`));
      if (subject.files.length > 0 || isExpected) subjects.push(subject);
    }
    return subjects;
  }
  return { snapshot, lock, config, scopes, claude: await subjectsFor(claude), codex: await subjectsFor(codex) };
}
