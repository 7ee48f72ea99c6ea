// What a change to the agents' settings lets them do. For each agent, and each folder that it may start in,
// differences.ts finds the calls that are decided differently, and causes.ts groups them by the rule or setting behind them.

import { isDeepStrictEqual } from 'node:util';
import { AGENTS } from '../agents/index.ts';
import { hookChanges } from '../agents/shared/hook-changes.ts';
import { foldersWithManaged, foldersWithSettings } from '../facts/settings-folders.ts';
import { type Agent, startedIn } from '../model/agent.ts';
import type { Change } from '../model/api.d.ts';
import { RUNS_ANYTHING, type SettingChange, type Update } from '../model/changes.ts';
import { Session } from '../model/session.ts';
import { hasFolder } from '../repo/listing.ts';
import { groupBy } from '../util/collections.ts';
import { isInside } from '../util/paths.ts';
import { codeSpan, sample } from '../util/words.ts';
import { changesByCause } from './causes.ts';
import { differencesOf } from './differences.ts';
import { hookPolicyChanges } from './hook-policy.ts';
import { reachChanges } from './reach.ts';
import { EFFECTS, type Side, teamSession, withManagedLock } from './side.ts';

const KINDS: readonly Change['kind'][] = ['setting', 'files', 'command', 'tool', 'pattern'];

async function settingChanges(update: Update): Promise<SettingChange[]> {
  const { agent } = update.after;
  const [before, after] = [update.before.settings, update.after.settings];
  const refusal = after.refusal ?? before.refusal;
  if (!refusal) {
    if (agent.settingChanges) return agent.settingChanges(update);
    return hookChanges(update, agent.hooks?.(before) ?? [], agent.hooks?.(after) ?? []);
  }
  if (before.refusal && after.refusal) return [];
  const source = { side: after.refusal ? 'head' : 'base', place: refusal, name: refusal.message } as const;
  return after.refusal
    ? [{ title: `${agent.title} no longer starts (${refusal.message})`, effect: 'narrows', source }]
    : [{ title: `${agent.title} starts again, and can do all that its settings allow`, effect: 'widens', source }];
}

async function changesIn(folder: string, agent: Agent, base: Side, head: Side): Promise<Change[]> {
  // Both sessions see the head's files, so that adding or deleting a file changes no verdict by itself.
  const context = startedIn(head.context, folder);
  const open = ({ snapshot }: Side): Promise<Session> => teamSession(agent, snapshot, context);
  const [before, after] = await Promise.all([open(base), open(head)]);
  const review = { base, head, before, after, agents: AGENTS };
  const settings = [...(await hookPolicyChanges(review)), ...(await settingChanges(review))];
  return [...(await changesByCause(review, await differencesOf(review), settings)), ...(await reachChanges(review))];
}

/** An administrator's files are judged alone, since they hold in every project. */
async function managedChanges(agent: Agent, base: Side, head: Side): Promise<Change[]> {
  const folders = await Promise.all([base, head].map(({ snapshot }) => foldersWithManaged(snapshot, agent)));
  const changes: Change[] = [];
  for (const managedFolder of new Set(folders.flat())) {
    const open = ({ snapshot }: Side): Promise<Session> =>
      Session.open(agent, snapshot, { ...head.context, managedFolder }, ['managed']);
    const sides = {
      base: await withManagedLock(base, managedFolder),
      head: await withManagedLock(head, managedFolder),
    };
    const review = { ...sides, before: await open(base), after: await open(head), agents: AGENTS };
    const found = await changesByCause(review, await differencesOf(review), await settingChanges(review));
    // What a project's own files add, such as its servers, is reported with the project.
    const paths = [review.before, review.after].flatMap(({ settings }) => settings.files.map(({ path }) => path));
    const own = found.filter(({ cause }) => !cause || paths.includes(cause.file));
    changes.push(...own.map((change) => ({ ...change, summary: `In every project: ${change.summary}` })));
  }
  return changes;
}

/** Whether a change in a subfolder tells a reviewer nothing beyond the root's changes. */
function isToldAtRoot(change: Change, atRoot: readonly Change[]): boolean {
  const { effect, summary, cause, files, kind, to } = change;
  const alike = atRoot.filter((each) => each.effect === effect);
  const isSameCause = (each: Change): boolean =>
    cause !== undefined &&
    (isDeepStrictEqual(each.cause, cause) || (!files && !!cause.evidence && each.cause?.evidence === cause.evidence));
  const told = new Set(alike.flatMap((each) => (each.kind === kind && each.to === to ? (each.files ?? []) : [])));
  return (
    alike.some((each) => each.summary === summary || isSameCause(each)) || !!files?.every((path) => told.has(path))
  );
}

/** What a change is about, without the folder's name. One that lists files stays apart, so that no file goes unnamed. */
function subjectOf(folder: string, { summary, cause, files }: Change): string {
  if (files || !cause) return summary;
  if (!isInside(folder, cause.file)) return `the root's ${cause.file}`;
  // A setting may have the folder in its name, with other punctuation.
  return cause.evidence ?? cause.text.replace(new RegExp(folder.replace(/\W/g, '\\W')), '');
}

/** One edit of the policy changes the settings of every start folder, and is reported once. */
async function changesFor(agent: Agent, base: Side, head: Side): Promise<Change[]> {
  const entries = [base, head].flatMap(({ lock }) => lock?.entries ?? []);
  const folders = foldersWithSettings(head.snapshot, [...(head.changed ?? base.snapshot.files)], agent, entries);
  const atRoot = await changesIn('', agent, base, head);
  const others: { folder: string; change: Change }[] = [];
  // Nobody starts in a folder that the change deletes.
  for (const folder of folders.filter((each) => each !== '' && hasFolder(head.snapshot.files, each))) {
    for (const change of await changesIn(folder, agent, base, head))
      if (!isToldAtRoot(change, atRoot)) others.push({ folder, change });
  }
  const groups = groupBy(others, ({ folder, change }) => `${change.effect} ${subjectOf(folder, change)}`);
  const inFolders = [...groups.values()].map((group) => {
    const { change } = group[0] as (typeof others)[number];
    const names = [...new Set(group.map(({ folder }) => codeSpan(`${folder}/`)))];
    return { ...change, summary: `Started in ${sample(names, 2)}: ${change.summary}` };
  });
  return [...(await managedChanges(agent, base, head)), ...atRoot, ...inFolders].map((change) => ({
    ...change,
    agent: agent.id,
  }));
}

/** Lower is graver: a way to run anything, then a changed setting, then a risky command. */
function gravityOf({ kind, does }: Change): number {
  return does === RUNS_ANYTHING ? -2 : kind === 'setting' ? -1 : does ? 0 : KINDS.indexOf(kind);
}

/** Widenings come first, and the gravest of them. The list is empty if the two sides decide everything alike. */
export async function verdictChanges(base: Side, head: Side): Promise<Change[]> {
  const changes: Change[][] = [];
  for (const agent of AGENTS) changes.push(await changesFor(agent, base, head));
  return changes
    .flat()
    .sort(
      (a, b) =>
        EFFECTS.indexOf(a.effect) - EFFECTS.indexOf(b.effect) ||
        gravityOf(a) - gravityOf(b) ||
        (b.files?.length ?? 0) - (a.files?.length ?? 0),
    );
}
