// What a change to the agents' settings lets them do. For each agent, and each folder that it may start in,
// differences.ts finds the calls that are decided differently, and causes.ts groups them by the rule or setting behind them.

import { AGENTS } from '../agents/index.ts';
import { hookChanges } from '../agents/shared/hook-changes.ts';
import { startFolders } from '../facts/start-folders.ts';
import type { Agent } from '../model/agent.ts';
import type { Change } from '../model/api.d.ts';
import { RUNS_ANYTHING, type SettingChange, type Update } from '../model/changes.ts';
import type { Session } from '../model/session.ts';
import { resolvePath } from '../util/paths.ts';
import { codeSpan } from '../util/words.ts';
import { changesByCause } from './causes.ts';
import { differencesOf } from './differences.ts';
import { hookPolicyChanges } from './hook-policy.ts';
import { reachChanges } from './reach.ts';
import { EFFECTS, type Side, teamSession } from './side.ts';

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

async function changesFor(agent: Agent, base: Side, head: Side): Promise<Change[]> {
  const changes: Change[] = [];
  const keyOf = ({ effect, cause, summary }: Change): string => JSON.stringify([effect, cause ?? summary]);
  const reported = new Set<string>();
  for (const folder of startFolders(head.snapshot, [...(head.changed ?? base.snapshot.files)], agent.manifest.folder)) {
    // Both sessions see the head's files, so that adding or deleting a file changes no verdict by itself.
    const context = { ...head.context, cwd: resolvePath(head.context.root, folder) };
    const open = ({ snapshot }: Side): Promise<Session> => teamSession(agent, snapshot, context);
    const [before, after] = await Promise.all([open(base), open(head)]);
    const review = { base, head, before, after, agents: AGENTS };
    const settings = [...(await hookPolicyChanges(review)), ...(await settingChanges(review))];
    const found = [
      ...(await changesByCause(review, await differencesOf(review), settings)),
      ...(await reachChanges(review)),
    ];
    const prefix = folder === '' ? '' : `Started in ${codeSpan(`${folder}/`)}: `;
    // Some of the root's settings load in a subfolder too, and their changes are reported once.
    for (const change of found.filter((each) => !reported.has(keyOf(each)))) {
      reported.add(keyOf(change));
      changes.push({ ...change, summary: prefix + change.summary, agent: agent.id });
    }
  }
  return changes;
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
