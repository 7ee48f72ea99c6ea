import { resolve } from 'node:path';
import { minimatch } from 'minimatch';
import { type AgentChoice, chooseAgents } from '../agents/index.ts';
import { LOG_READERS } from '../agents/log-readers.ts';
import type { CommonOptions } from '../core/api.d.ts';
import { PermsError } from '../core/errors.ts';
import { refuseCostlyGlob } from '../core/limits.ts';
import type { LogReader } from '../core/log.ts';
import { isAbsolute } from '../core/paths.ts';
import { locationOf, SCOPES } from '../core/settings.ts';
import { count } from '../core/words.ts';
import { readLocks } from '../project/store.ts';
import { listTasks } from '../repo/scripts/index.ts';
import { checkoutOf, cloneNames, loggedPath, namedCheckout, worktreeOf, worktreesOf } from '../stats/checkouts.ts';
import { copiedLogs } from '../stats/copied-logs.ts';
import { judgeOf } from '../stats/judge.ts';
import { rowsOf } from '../stats/places.ts';
import { remember } from '../stats/remember.ts';
import { summariesOf } from '../stats/runs.ts';
import { suggest } from '../stats/suggest.ts';
import { Tally } from '../stats/tally.ts';
import { parseSince } from '../stats/time.ts';
import type { StatsResult } from '../stats/types.ts';
import { watchedAllows } from '../stats/unused.ts';
import { teamConfig } from './init/local.ts';
import { withoutSecrets } from './mask.ts';
import { openWorkspace, type Workspace } from './workspace.ts';

export type { Counts, PlaceRow, Replay, StatsResult, Suggestion, Summary } from '../stats/types.ts';

export interface StatsOptions extends CommonOptions {
  /** Folders or files with copies of logs, to read instead of this machine's. */
  readonly logs?: readonly string[] | undefined;
  /** Where else the repository lay when the logs were written. */
  readonly checkouts?: readonly string[] | undefined;
  /** A date, or a span such as `4w`. */
  readonly since?: string | undefined;
  /** A name or a glob. */
  readonly branch?: string | undefined;
  /** By default every agent that has logs. */
  readonly agent?: AgentChoice | undefined;
  readonly replay?: boolean | undefined;
}

interface Sources {
  readonly files: ReadonlyMap<LogReader, readonly string[]>;
  /** The checkout of this repository that holds a folder. */
  locate(folder: string): string | undefined;
  /** What a checkout on another machine may be called. */
  readonly names: ReadonlySet<string>;
}

async function sourcesOf({ context, cwd }: Workspace, options: StatsOptions, notes: string[]): Promise<Sources> {
  const relative = options.checkouts?.find((path) => !isAbsolute(path.replaceAll('\\', '/')));
  if (relative !== undefined)
    throw new PermsError(`--checkout takes an absolute path, not "${relative}"`, 'give it as the logs have it');
  const stated = options.checkouts?.map(loggedPath) ?? [];
  const worktrees = await worktreesOf(context.root);
  const locate = (folder: string): string | undefined => checkoutOf(stated, folder) ?? worktreeOf(worktrees, folder);
  if (!options.logs) {
    const files = new Map<LogReader, string[]>();
    for (const reader of LOG_READERS.filter(({ agent }) => [agent, 'all'].includes(options.agent ?? 'all')))
      files.set(reader, await reader.find(context, [...worktrees, ...stated]));
    return { files, locate, names: new Set() };
  }
  if (options.logs.includes('')) throw new PermsError('--logs takes a folder or a file');
  const paths = options.logs.map((path) => resolve(cwd, path));
  const { files, unknown } = await copiedLogs(paths, LOG_READERS);
  if (files.size === 0) {
    throw new PermsError(
      `--logs: found no log of Claude Code or Codex in ${options.logs.join(', ')}`,
      'copy the .jsonl files from ~/.claude/projects or ~/.codex/sessions',
    );
  }
  if (unknown > 0) notes.push(`Skipped ${count(unknown, 'file')} that neither agent wrote.`);
  const names = stated.length > 0 ? new Set<string>() : await cloneNames(context.root, worktrees);
  return { files, locate, names };
}

function branchMatcher(glob: string | undefined): (branch: string | undefined) => boolean {
  if (glob === undefined) return () => true;
  if (glob === '') throw new PermsError('--branch takes a name, or a glob such as "epic/*"');
  refuseCostlyGlob(glob, [glob]);
  const matches = remember((name) => name === glob || minimatch(name, glob, { nobrace: true, nonegate: true }));
  return (branch) => branch !== undefined && matches(branch);
}

export async function stats(options: StatsOptions = {}): Promise<StatsResult> {
  const since = options.since === undefined ? undefined : parseSince(options.since, Date.now());
  const isOnBranch = branchMatcher(options.branch);
  const workspace = await openWorkspace(options);
  const { snapshot, context } = workspace;
  const notes: string[] = [];
  const sources = await sourcesOf(workspace, options, notes);
  const [config, lock, tasks] = await Promise.all([teamConfig(snapshot), readLocks(snapshot), listTasks(snapshot)]);
  // Another machine had none of this person's settings.
  const scopes = options.logs ? (['project'] as const) : SCOPES;
  const judges = await Promise.all(
    chooseAgents(options.agent ?? 'all', snapshot).map(async (agent) =>
      judgeOf(agent, await agent.read(snapshot, context, scopes), context),
    ),
  );
  // One branch says nothing of what the others need.
  const allows = options.branch ? [] : judges.flatMap((judge) => watchedAllows(judge, lock?.entries ?? []));
  const setting = { snapshot, tasks, allows, isReplayed: options.replay ?? false };
  const [ours, unplaced] = [new Tally(setting), new Tally(setting)];
  const mayGuess = options.logs !== undefined && !options.checkouts?.length;
  const locate = remember((folder) => sources.locate(loggedPath(folder)));
  const checkouts = new Map<string, string>();
  const strangers = new Map<string, string>();
  const branchless = new Set<string>();
  let [files, brokenLines] = [0, 0];

  for (const judge of judges) {
    const { id, title } = judge.agent;
    const [reader, own = []] = [...sources.files].find(([{ agent }]) => agent === id) ?? [];
    files += own.length;
    options.onProgress?.(`Reading ${count(own.length, 'log')} of ${title}`);
    await reader?.read(own, (event) => {
      if (event.kind === 'broken-line') return void brokenLines++;
      const key = `${id} ${event.run}`;
      // A run stays ours when the agent changes to a folder outside.
      const earlier = checkouts.get(key);
      // Only where it begins is a run known by a folder's name, which a package inside may have too.
      const isNew = earlier === undefined && !strangers.has(key);
      const checkout = locate(event.cwd) ?? (isNew ? namedCheckout(sources.names, loggedPath(event.cwd)) : earlier);
      if (checkout !== undefined) checkouts.set(key, checkout);
      else if (!strangers.has(key)) strangers.set(key, loggedPath(event.cwd));
      const isCounted = checkout !== undefined || (mayGuess && checkouts.size === 0);
      if (!isCounted || (since !== undefined && event.time < since)) return;
      if (isOnBranch(event.branch))
        (checkout === undefined ? unplaced : ours).add(event, checkout ?? (strangers.get(key) as string), judge);
      else if (event.branch === undefined) branchless.add(key);
    });
  }

  const isGuessed = mayGuess && checkouts.size === 0 && strangers.size > 0;
  const tally = isGuessed ? unplaced : ours;
  const otherRuns = isGuessed ? 0 : [...strangers.keys()].filter((key) => !checkouts.has(key)).length;
  const summaries = summariesOf([...tally.runs.values()]);
  const active = judges.filter(({ agent }) => summaries.agents.some((each) => each.agent === agent.id));
  if (isGuessed)
    notes.push(
      'No run was in a folder named like this repository, so all are counted, each as if it began at the root. `--checkout PATH` says where the repository lay.',
    );
  if (options.logs && otherRuns > 0)
    notes.push(`Left out ${count(otherRuns, 'run')} in other folders. \`--checkout PATH\` adds a checkout's.`);
  const unbranched = [...branchless].filter((key) => !tally.runs.has(key) && (isGuessed || checkouts.has(key))).length;
  if (unbranched > 0) notes.push(`Left out ${count(unbranched, 'run')} whose branch is not recorded.`);
  if (brokenLines > 0) notes.push(`Skipped ${count(brokenLines, 'broken line')}.`);
  for (const { agent, settings } of options.replay ? active : []) {
    if (settings.refusal) {
      throw new PermsError(
        `${agent.title} refuses to start, so there are no rules to replay. At ${locationOf(settings.refusal)}: ${settings.refusal.message}`,
        'mend that line; `perms lint` shows every fault',
      );
    }
    notes.push(...agent.caveats(settings, context));
  }
  return withoutSecrets({
    version: 1,
    since: since === undefined ? null : new Date(since).toISOString(),
    branch: options.branch ?? null,
    logs: { files, brokenLines, otherRuns },
    ...summaries,
    folders: rowsOf(tally.places.folders),
    commands: rowsOf(tally.places.commands),
    tools: rowsOf(tally.places.tools),
    suggestions: await suggest({ snapshot, config, lock, tasks, judges: active }, tally),
    replay: tally.replayer?.result(),
    notes,
  });
}
