// Finds calls that this run of `init` lets through and the last one did not, so that an upgrade never loosens
// anything unnoticed. It compares verdicts, so a rule that is only written differently is no change.

import { AGENTS } from '../../agents/index.ts';
import {
  type Agent,
  type Context,
  type Decision,
  type Witness,
  withoutLinks,
  withoutPrompts,
} from '../../model/agent.ts';
import type { Origin } from '../../model/api.d.ts';
import { bash, type Call, callToJson, isPathKind } from '../../model/call.ts';
import { affectedKinds } from '../../model/changes.ts';
import { type Entry, entryOfRule, isMode } from '../../model/entry.ts';
import type { Policy, Reason } from '../../model/policy.ts';
import { Session } from '../../model/session.ts';
import type { Snapshot } from '../../model/snapshot.ts';
import { isLooser } from '../../model/verdict.ts';
import { valueAt } from '../../project/json-draft.ts';
import { type Lock, lockFor } from '../../project/lock.ts';
import { commandLine } from '../../shell/word.ts';
import { groupBy, uniqueBy } from '../../util/collections.ts';
import { relativeInside } from '../../util/paths.ts';
import type { Run } from './run.ts';
import type { Loosened } from './types.ts';

const SCOPE_ORIGINS: readonly Origin[] = ['coverage', 'task', 'unattended'];

/** Calls are grouped by their rule's evidence. These origins have different evidence on each rule, so use a label. */
const PURPOSES: Partial<Record<Origin, string>> = {
  check: 'checks',
  cap: 'capped jobs',
  coverage: 'coverage',
  pin: 'pins',
  secret: 'secrets',
  deploy: 'deployment',
};

/** Stands for every command that no rule matches. */
const UNMATCHED = bash('other-command');

/** The files and the lock, before or after the run. */
export interface RepoState {
  readonly snapshot: Snapshot;
  readonly lock: Lock;
}

interface Loosening extends Witness {
  readonly change: Loosened['change'];
}

/** Paths count from the root or from `~`, where they can. */
function shortened({ kind, target }: Call, { root, home }: Context): Call {
  if (!isPathKind(kind) || !target.startsWith('/')) return { kind, target };
  const inHome = relativeInside(home, target);
  return { kind, target: relativeInside(root, target) ?? (inHome ? `~/${inHome}` : target) };
}

function looseningOn(old: Session, now: Session, call: Call): Loosening | undefined {
  const before = old.decide(call);
  const after = before.verdict === 'allow' ? before : now.decide(call);
  if (isLooser(after.verdict, before.verdict))
    return { call, before, after, change: after.verdict === 'allow' ? 'unasked' : 'undenied' };
  // A call that has lost its ask rule still asks, until a mode skips prompts.
  if (before.rule?.verdict === 'ask' && (after.rule?.verdict ?? 'allow') === 'allow') {
    const [was, is] = [old, now].map(
      (session) => session.withContext(withoutPrompts(session.context)).decide(call).verdict,
    );
    if (was !== 'allow' && is === 'allow') return { call, before, after, change: 'ungated' };
  }
  return call.kind === 'edit' ? looseningOn(old, now, { ...call, kind: 'script' }) : undefined;
}

/** Keeps one file for each pair of deciding rules, and drops `git push -f` where `git push` is listed. */
function distinct(found: readonly Loosening[]): Loosening[] {
  const commands = new Set(
    found.flatMap(({ call, change }) => (call.kind === 'bash' ? `${change} ${call.target}` : [])),
  );
  const addsWords = ({ call, change }: Loosening): boolean =>
    [...call.target.matchAll(/ /g)].some(({ index }) => commands.has(`${change} ${call.target.slice(0, index)}`));
  return uniqueBy(
    found.filter((each) => each.call.kind !== 'bash' || !addsWords(each)),
    ({ call, before, after }) =>
      [
        call.kind,
        before.rule?.text,
        after.rule?.text,
        isPathKind(call.kind) || after.rule?.verdict === 'allow' || call.target,
      ].join('\0'),
  );
}

async function removedMode(agent: Agent, old: RepoState, now: RepoState): Promise<Loosened[]> {
  const mode = old.lock.entries.find(isMode);
  const text = mode && !now.lock.entries.some(isMode) ? await old.snapshot.read(mode.file) : undefined;
  if (!mode || text === undefined) return [];
  // A value that a person changed is theirs, and stays.
  const value = valueAt({ path: mode.file, text }, mode.at);
  return value === mode.value ? [{ agent: agent.id, change: 'mode', purpose: 'the starting mode', calls: [] }] : [];
}

async function loosenedFor(
  agent: Agent,
  run: Run,
  policy: Policy,
  old: RepoState,
  now: RepoState,
  ignored: readonly Origin[],
): Promise<Loosened[]> {
  if (old.lock.entries.length === 0) return [];
  const context = withoutLinks(run.context);
  const levels = run.isLocal ? (['project', 'local'] as const) : (['project'] as const);
  const oldSession = await Session.open(agent, old.snapshot, context, levels);
  const newSession = await Session.open(agent, now.snapshot, context, levels);
  const [was, is] = [oldSession.settings, newSession.settings];
  const [before, after] = [was, is].map(({ files }) => JSON.stringify(files.map(({ path, text }) => [path, text])));
  if (before === after) return [];
  const allows = policy.commands.filter(({ verdict, isSpelling }) => verdict === 'allow' && !isSpelling);
  const affected = affectedKinds(agent, was, is, context);
  const calls = [
    ...allows.map(({ words }) => bash(commandLine(words))),
    ...now.snapshot.files.flatMap((target) =>
      affected(target)
        .filter((kind) => kind !== 'script')
        .map((kind) => ({ kind, target })),
    ),
    ...[was, is].flatMap((settings) => agent.sampleCalls?.(settings, context) ?? []),
    UNMATCHED,
  ];
  const mayDiffer = agent.affectedCommands?.(was, is, context) ?? (() => true);
  const found = uniqueBy(calls, ({ kind, target }) => `${kind} ${target}`)
    .filter(({ kind, target }) => kind !== 'bash' || mayDiffer(target))
    .flatMap((call) => looseningOn(oldSession, newSession, call) ?? []);

  const categories = new Map(allows.map(({ reason, category }) => [reason.evidence, category]));
  const entryFor = ({ rule }: Decision, { lock }: RepoState): Entry | undefined =>
    rule && entryOfRule(rule, lock.entries);
  /** The reason of the new allow, or else of the ask or deny that was removed. */
  const reasonOf = ({ before, after }: Loosening): Reason | undefined =>
    (after.rule?.verdict === 'allow' ? entryFor(after, now) : undefined) ?? entryFor(before, old);
  const purposeOf = (reason: Reason | undefined): string => {
    if (!reason) return 'what no rule matches';
    return categories.get(reason.evidence) ?? PURPOSES[reason.origin] ?? reason.evidence;
  };
  const described = distinct(found)
    .map((each) => ({ ...each, reason: reasonOf(each) }))
    .filter(({ reason }) => !reason || !ignored.includes(reason.origin))
    .map(({ call, change, reason }) => ({ call, change, purpose: purposeOf(reason) }));
  const groups = [...groupBy(described, ({ change }) => change)].flatMap(([change, same]) =>
    [...groupBy(same, ({ purpose }) => purpose)].map(([purpose, group]) => ({
      agent: agent.id,
      change,
      purpose,
      calls: group.map(({ call }) => callToJson(shortened(call, context))),
    })),
  );
  return [...(await removedMode(agent, old, now)), ...groups];
}

/** With `isRescoped` the person has asked for another scope, whose rules the summary shows anyway. */
export async function loosened(run: Run, policy: Policy, after: RepoState, isRescoped: boolean): Promise<Loosened[]> {
  const before = { snapshot: run.snapshot, lock: run.lock };
  const ignored = isRescoped ? SCOPE_ORIGINS : [];
  const found = AGENTS.map((agent) => {
    const part = ({ snapshot, lock }: RepoState): RepoState => ({ snapshot, lock: lockFor(agent, lock) });
    return loosenedFor(agent, run, policy, part(before), part(after), ignored);
  });
  return (await Promise.all(found)).flat();
}
