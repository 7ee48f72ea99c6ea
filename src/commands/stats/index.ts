import { minimatch } from 'minimatch';
import { AGENTS, chooseAgents } from '../../agents/index.ts';
import { listTasks } from '../../facts/tasks/index.ts';
import type { CommonOptions } from '../../model/api.d.ts';
import { SCOPES } from '../../model/settings.ts';
import { teamConfig } from '../../project/config.ts';
import { readLocks } from '../../project/store.ts';
import { judgeOf } from '../../stats/judge.ts';
import { rowsOf } from '../../stats/places.ts';
import { remember } from '../../stats/remember.ts';
import { summariesOf } from '../../stats/runs.ts';
import { type SourceOptions, sourcesOf } from '../../stats/sources.ts';
import { suggest } from '../../stats/suggest.ts';
import { Tally } from '../../stats/tally.ts';
import { parseSince } from '../../stats/time.ts';
import type { StatsResult } from '../../stats/types.ts';
import { watchedAllows } from '../../stats/unused.ts';
import { Whereabouts } from '../../stats/whereabouts.ts';
import { PermsError } from '../../util/errors.ts';
import { refuseCostlyGlob } from '../../util/limits.ts';
import { count } from '../../util/words.ts';
import { requireStart } from '../shared/decisions.ts';
import { withoutSecrets } from '../shared/mask.ts';
import { openWorkspace } from '../shared/workspace.ts';

export type { Counts, PlaceRow, Replay, StatsResult, Suggestion, Summary } from '../../stats/types.ts';

export interface StatsOptions extends CommonOptions, SourceOptions {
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
  const matches = remember((name) => name === glob || minimatch(name, glob, { nobrace: true, nonegate: true }));
  return (branch) => branch !== undefined && matches(branch);
}

export async function stats(options: StatsOptions = {}): Promise<StatsResult> {
  const since = options.since === undefined ? undefined : parseSince(options.since, Date.now());
  const isOnBranch = branchMatcher(options.branch);
  const workspace = await openWorkspace(options);
  const { snapshot, context } = workspace;
  const notes: string[] = [];
  const sources = await sourcesOf(context, workspace.cwd, options, notes);
  const [config, lock, tasks] = await Promise.all([
    teamConfig(snapshot, AGENTS),
    readLocks(snapshot, AGENTS),
    listTasks(snapshot),
  ]);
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
  const whereabouts = new Whereabouts(sources);
  const { checkouts, strangers } = whereabouts;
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
      const checkout = whereabouts.visit(key, event.cwd);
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
    requireStart(agent, settings);
    notes.push(...(agent.caveats?.(settings, context) ?? []));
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
