// What sets `--local` apart: it builds on the team's config, and keeps its files out of git.

import { resolve } from 'node:path';
import { claude } from '../../agents/claude/index.ts';
import { LOCAL_FILE } from '../../agents/claude/settings/locations.ts';
import { AGENTS } from '../../agents/index.ts';
import { entryOfRule } from '../../model/entry.ts';
import type { PathEntry } from '../../model/policy.ts';
import type { Snapshot } from '../../model/snapshot.ts';
import { VERDICTS } from '../../model/verdict.ts';
import { editEntry } from '../../policy/always-denied.ts';
import { coverOf } from '../../policy/cover.ts';
import { type Config, LOCAL_FOLDER } from '../../project/config.ts';
import { setExcluded } from '../../project/git-exclude.ts';
import { readLock } from '../../project/lock.ts';
import { LOCAL_STORE } from '../../project/store.ts';
import { git, gitFields, ignoredAmong } from '../../repo/git.ts';
import { groupBy } from '../../util/collections.ts';
import { PermsError } from '../../util/errors.ts';
import { listed } from '../../util/words.ts';
import type { Workspace } from '../shared/workspace.ts';
import type { Request } from './request.ts';
import type { InitOptions } from './types.ts';
import { decideEdits } from './verify.ts';
import { withoutGenerated } from './written-by-people.ts';

/** The task is one's own. What protects the repository comes from the team, whose pins win. */
export function onTopOf(team: Config, own: Config): Config {
  return {
    ...team,
    ...own,
    byFeature: own.byFeature,
    byCommits: own.byCommits,
    byCoverage: (own.byCoverage ?? team.byCoverage) && { ...team.byCoverage, ...own.byCoverage },
    features: { ...team.features, ...own.features },
    gates: { ...own.gates, ...team.gates },
    commands: Object.fromEntries(
      [...VERDICTS, 'wrappers' as const].map((list) => [
        list,
        [...(team.commands?.[list] ?? []), ...(own.commands?.[list] ?? [])],
      ]),
    ),
    pins: { ...own.pins, ...team.pins },
    readPins: { ...own.readPins, ...team.readPins },
  };
}

export async function refuseUnfitLocal({ root }: Snapshot, { agent }: InitOptions): Promise<void> {
  if (agent === 'codex') {
    throw new PermsError(
      '--local is for Claude Code only, since Codex has no personal file in a project',
      'leave out --local to scope Codex',
    );
  }
  const tracked = await gitFields(root, ['ls-files', '-z', '--', LOCAL_FILE, LOCAL_FOLDER]);
  if (tracked.length === 0) return;
  throw new PermsError(
    `git tracks ${listed(tracked)}, so your scope and this machine's paths would be committed`,
    `nothing was written. Run \`git rm -r --cached ${tracked.includes(LOCAL_FILE) ? LOCAL_FILE : LOCAL_FOLDER}\` first`,
  );
}

/** The team's rules must not depend on, or be judged by, the task that one person is at. */
export async function withoutLocalScope(workspace: Workspace): Promise<Workspace> {
  const lock = await readLock(workspace.snapshot, AGENTS, LOCAL_STORE.lockFile);
  if (!lock) return workspace;
  const { snapshot } = workspace;
  return { ...workspace, snapshot: { ...(await withoutGenerated(snapshot, lock)), files: snapshot.files } };
}

const LOCAL_MARKER = '# perms init --local';
const SANDBOX_MARKER = '# perms init --local --sandbox';

async function excludeFile(root: string): Promise<string> {
  return resolve(root, (await git(root, ['rev-parse', '--git-path', 'info/exclude'])).trimEnd());
}

export async function keepOutOfGit(snapshot: Snapshot, warnings: string[]): Promise<void> {
  const paths = [LOCAL_FILE, LOCAL_STORE.configFile, LOCAL_STORE.lockFile];
  const isIgnored = async (): Promise<boolean> => (await ignoredAmong(snapshot, paths)).length === paths.length;
  if (await isIgnored()) return;
  setExcluded(await excludeFile(snapshot.root), LOCAL_MARKER, [`/${LOCAL_FILE}`, `/${LOCAL_FOLDER}/`]);
  if (!(await isIgnored()))
    warnings.push(`A "!" line in a .gitignore brings back ${LOCAL_FILE} or ${LOCAL_FOLDER}/. Do not commit them.`);
}

async function isOnlyWorktree(root: string): Promise<boolean> {
  return (await git(root, ['worktree', 'list', '--porcelain'])).match(/^worktree /gm)?.length === 1;
}

/** Another worktree shares the list, and may still need the lines. */
export async function excludePlaceholders(root: string, lines: readonly string[]): Promise<void> {
  if (lines.length > 0 || (await isOnlyWorktree(root))) setExcluded(await excludeFile(root), SANDBOX_MARKER, lines);
}

/** What is left of a personal file stays ignored, and so does everything while another worktree shares the list. */
export async function stopIgnoring(root: string, left: readonly string[]): Promise<void> {
  await excludePlaceholders(root, []);
  if (left.length === 0 && (await isOnlyWorktree(root))) setExcluded(await excludeFile(root), LOCAL_MARKER, []);
}

/** The rules that the team wrote by hand do not load in a subfolder either, so the files that they hold are repeated. */
export async function teamHolds({ workspace: { snapshot, context }, teamLock }: Request): Promise<PathEntry[]> {
  const settings = await claude.read(snapshot, context, ['project']);
  const written = new Set(
    settings.rules.filter((rule) => rule.verdict !== 'allow' && !entryOfRule(rule, teamLock?.entries ?? [])),
  );
  if (written.size === 0) return [];
  const theirs = claude.amend(
    settings,
    new Map(settings.rules.filter((rule) => !written.has(rule)).map((rule) => [rule, []])),
  );
  const held = [...decideEdits(claude, theirs, snapshot.files, context)];
  return [...groupBy(held, ([, { rule }]) => rule)].flatMap(([rule, files]) =>
    rule
      ? coverOf(snapshot.files, new Set(files.map(([path]) => path)), 'take').map((pattern) =>
          editEntry(rule.verdict, 'guard', pattern, `the team's ${rule.text}`),
        )
      : [],
  );
}
