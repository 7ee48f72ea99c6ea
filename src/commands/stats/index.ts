// `perms stats`: how often a person had to step in, from the agents' logs.
import { minimatch } from 'minimatch';
import { AGENTS, chooseAgents } from '../../agents/index.ts';
import { withHook } from '../../agents/shared/enforced.ts';
import { withoutSecrets } from '../../catalog/credentials.ts';
import { listTasks } from '../../facts/tasks/index.ts';
import type { CommonOptions } from '../../model/api.d.ts';
import type { LogReader } from '../../model/log.ts';
import { Session } from '../../model/session.ts';
import { SCOPES } from '../../model/settings.ts';
import { teamConfig } from '../../project/extends.ts';
import { readLocks } from '../../project/store.ts';
import { type StatsResult, summariesOf } from '../../stats/counts.ts';
import { rowsOf } from '../../stats/places.ts';
import { LogSession, memoize } from '../../stats/session.ts';
import { type SourceOptions, sourcesOf } from '../../stats/sources.ts';
import { suggest, watchedAllows } from '../../stats/suggest.ts';
import { Tally } from '../../stats/tally.ts';
import { parseSince } from '../../stats/time.ts';
import { PermsError } from '../../util/errors.ts';
import { refuseCostlyGlob } from '../../util/limits.ts';
import { count } from '../../util/words.ts';
import { requireStart } from '../shared/decisions.ts';
import { openWorkspace } from '../shared/workspace.ts';

interface StatsOptions extends CommonOptions, SourceOptions {
  /** A date, or a span such as `4w`. */
  readonly since?: string | undefined;
  /** A name or a glob. */
  readonly branch?: string | undefined;
  readonly replay?: boolean | undefined;
}

function branchMatcher(glob: string | undefined): (branch: string | undefined) => boolean {
  if (glob === undefined) return () => true;
  if (glob === '') throw new PermsError('--branch takes a name, or a glob such as "epic/*"');
  refuseCostlyGlob(glob, [glob]);
  const matches = memoize((name) => name === glob || minimatch(name, glob, { nobrace: true, nonegate: true }));
  return (branch) => branch !== undefined && matches(branch);
}

export async function stats(options: StatsOptions = {}): Promise<StatsResult> {
  const since = options.since === undefined ? undefined : parseSince(options.since, Date.now());
  const isOnBranch = branchMatcher(options.branch);
  const workspace = await openWorkspace(options);
  const { snapshot, context } = workspace;
  const sources = await sourcesOf(context, workspace.cwd, options);
  const notes = [...sources.notes];
  const readerOf = ({ agent }: LogSession): LogReader | undefined =>
    [...sources.files.keys()].find((reader) => reader.agent === agent.id);
  const [config, lock, tasks] = await Promise.all([
    teamConfig(snapshot, AGENTS),
    readLocks(snapshot, AGENTS),
    listTasks(snapshot),
  ]);
  // Logs from another machine were written without this person's settings.
  const scopes = options.logs ? (['project'] as const) : SCOPES;
  const sessions = await Promise.all(
    chooseAgents(options.agent ?? 'all', snapshot).map(async (agent) => {
      const session = await withHook(await Session.open(agent, snapshot, context, scopes), snapshot);
      return new LogSession(session.agent, session.settings, context);
    }),
  );
  // An allow that one branch does not use may be needed on another.
  const allows = options.branch
    ? []
    : sessions.flatMap((session) => watchedAllows(session, readerOf(session), lock?.entries ?? []));
  const tallyOptions = { snapshot, tasks, allows, isReplayed: options.replay ?? false };
  const [ours, unplaced] = [new Tally(tallyOptions), new Tally(tallyOptions)];
  // Copied logs may name no folder that is known to be this repository. All runs then count, from `unplaced`.
  const mayGuess = options.logs !== undefined && !options.checkouts?.length;
  const { checkouts, elsewhere } = sources.locator;
  const branchless = new Set<string>();
  let [files, brokenLines] = [0, 0];

  for (const session of sessions) {
    const { id, title } = session.agent;
    const reader = readerOf(session);
    const own = (reader && sources.files.get(reader)) ?? [];
    files += own.length;
    options.onProgress?.(`Reading ${count(own.length, 'log')} of ${title}`);
    await reader?.read(own, (event) => {
      if (event.kind === 'broken-line') return void brokenLines++;
      const key = `${id} ${event.run}`;
      const checkout = sources.locator.visit(key, event.cwd);
      const isCounted = checkout !== undefined || (mayGuess && checkouts.size === 0);
      if (!isCounted || (since !== undefined && event.time < since)) return;
      if (isOnBranch(event.branch))
        (checkout === undefined ? unplaced : ours).add(event, checkout ?? (elsewhere.get(key) as string), session);
      else if (event.branch === undefined) branchless.add(key);
    });
  }

  const isGuessed = mayGuess && checkouts.size === 0 && elsewhere.size > 0;
  const tally = isGuessed ? unplaced : ours;
  const otherRuns = isGuessed ? 0 : [...elsewhere.keys()].filter((key) => !checkouts.has(key)).length;
  const summaries = summariesOf([...tally.runs.values()]);
  const active = sessions.filter(({ agent }) => summaries.agents.some((each) => each.agent === agent.id));
  if (isGuessed)
    notes.push(
      'No run was in a folder named like this repository, so all are counted, each as if it began at the root. `--checkout PATH` says where the repository lay.',
    );
  if (options.logs && otherRuns > 0)
    notes.push(`Left out ${count(otherRuns, 'run')} in other folders. \`--checkout PATH\` adds a checkout's.`);
  const unbranched = [...branchless].filter((key) => !tally.runs.has(key) && (isGuessed || checkouts.has(key))).length;
  if (unbranched > 0) notes.push(`Left out ${count(unbranched, 'run')} whose branch is not recorded.`);
  if (brokenLines > 0) notes.push(`Skipped ${count(brokenLines, 'broken line')}.`);
  for (const session of options.replay ? active : []) {
    requireStart(session);
    notes.push(...session.caveats());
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
    suggestions: await suggest({ snapshot, config, lock, tasks, sessions: active }, tally),
    replay: tally.replayer?.result(),
    notes,
  });
}
