// One side of a review: the repository as the whole team has it, before a change (the base) or after it (the head).

import { AGENTS } from '../agents/index.ts';
import { withHook } from '../agents/shared/enforced.ts';
import type { Agent, Context } from '../model/agent.ts';
import type { Cause, Effect } from '../model/api.d.ts';
import type { Revision, SettingSource, Update } from '../model/changes.ts';
import { type Entry, entryOfRule } from '../model/entry.ts';
import { asManaged } from '../model/manifest.ts';
import { Session } from '../model/session.ts';
import { type Place, positionOf, type Rule, type Scope, type SourceFile } from '../model/settings.ts';
import type { Snapshot } from '../model/snapshot.ts';
import { type Thresholds, thresholdsOf } from '../policy/grades.ts';
import { CONFIG_FILE, type Config } from '../project/config.ts';
import { type Layer, readTeamPolicy } from '../project/extends.ts';
import { type Lock, MANAGED_LOCK_FILE, readLock } from '../project/lock.ts';
import type { Move } from '../repo/renames.ts';
import { cachedFor, groupBy } from '../util/collections.ts';
import { PermsError } from '../util/errors.ts';
import { joinPath } from '../util/paths.ts';

/** In the order in which a reviewer should read them. */
export const EFFECTS = ['widens', 'may-widen', 'narrows'] as const satisfies Effect[];

/** For a snapshot without ignored files: a local settings file in it is not ignored, so the whole team gets it. */
export const TEAM_SCOPES: readonly Scope[] = ['project', 'local'];

export interface Side extends Revision {
  /** For an agent that starts at the root. */
  readonly context: Context;
  /** The only files that can be symbolic links, where git has listed them. */
  readonly possibleLinks?: ReadonlySet<string>;
  /** The files that git found renamed since the other side. */
  readonly moves?: readonly Move[];
  /** Undefined where there is none, or it cannot be read. */
  readonly lock: Lock | undefined;
  readonly notes: readonly string[];
}

/** One agent's sessions before and after a change, with both sides' locks. */
export type Review = Update & { readonly base: Side; readonly head: Side };

/** The message of an error that a user can mend. Any other error is a bug, and is thrown again. */
export function userErrorMessage(error: unknown): string {
  if (error instanceof PermsError) return error.message;
  throw error;
}

export async function sideOf(snapshot: Snapshot, context: Context): Promise<Side> {
  const side = { snapshot, context: { ...context, disk: snapshot } };
  try {
    return { ...side, lock: await readLock(snapshot, AGENTS), notes: [] };
  } catch (error) {
    // A broken lock loses only the evidence for rules, and must not hide the change from its reviewer.
    return { ...side, lock: undefined, notes: [`${userErrorMessage(error)}. Its rules count as a person's.`] };
  }
}

/** The side with the lock of the administrator's files in `folder`. If that cannot be read, their rules count as a person's. */
export async function withManagedLock(side: Side, folder: string): Promise<Side> {
  const lock = await readLock(side.snapshot, asManaged(AGENTS), joinPath(folder, MANAGED_LOCK_FILE)).catch(
    () => undefined,
  );
  const entries = lock?.entries.map((entry) => ({ ...entry, file: joinPath(folder, entry.file) })) ?? [];
  return { ...side, lock: lock && { ...lock, entries } };
}

/** With the hook's answers in its verdicts. */
export async function teamSession(agent: Agent, snapshot: Snapshot, context: Context): Promise<Session> {
  return withHook(await Session.open(agent, snapshot, context, TEAM_SCOPES), snapshot);
}

export function sessionsOf(agents: readonly Agent[], { snapshot, context }: Side): Promise<Session[]> {
  return Promise.all(agents.map((agent) => teamSession(agent, snapshot, context)));
}

/** A side's config. Without one, or with a `fault` in it, the thresholds are the defaults. */
export interface StoredConfig {
  readonly file?: SourceFile;
  /** With the shared policies that it extends. */
  readonly config?: Config;
  readonly layers: readonly Layer[];
  /** Says of each shared policy that neither git nor the lock has it. */
  readonly missing: readonly string[];
  readonly fault?: string;
  readonly thresholds: Thresholds;
}

export const configOf = cachedFor(async ({ snapshot }: Side): Promise<StoredConfig> => {
  let file: SourceFile | undefined;
  try {
    const text = await snapshot.read(CONFIG_FILE);
    file = text === undefined ? undefined : { path: CONFIG_FILE, text };
    const { config, layers = [], missing = [] } = (await readTeamPolicy(snapshot, AGENTS)) ?? {};
    return {
      file,
      config,
      layers,
      missing: missing.map(({ message }) => message),
      thresholds: thresholdsOf(config?.byCoverage ?? {}),
    };
  } catch (error) {
    return { file, layers: [], missing: [], fault: userErrorMessage(error), thresholds: thresholdsOf({}) };
  }
});

/** Rules by their text and settings by their key. A lock may have thousands, and each is looked up. */
const entryIndex = cachedFor(({ lock }: Side) =>
  groupBy(lock?.entries ?? [], (entry) => (entry.kind === 'rule' ? entry.text : entry.at)),
);

/** The lock's entry for a rule, if `init` wrote it. */
export function entryOf(side: Side, rule: Rule | undefined): Entry | undefined {
  return rule && entryOfRule(rule, entryIndex(side).get(rule.text) ?? []);
}

/** A rule as the cause of a change, with the evidence that the lock of its side has for it. */
export function ruleCause(sides: Pick<Review, 'base' | 'head'>, side: Cause['side'], rule: Rule): Cause {
  return causeAt(side, rule, rule.text, entryOf(sides[side], rule)?.evidence);
}

export function settingCause(review: Review, { side, place, name, value }: SettingSource): Cause {
  const entries = entryIndex(review[side]).get(name);
  const entry = entries?.find((each) => each.kind === 'key' && each.file === place.file.path && each.value === value);
  return causeAt(side, place, name, entry?.evidence);
}

export function causeAt(side: Cause['side'], place: Place, text: string, evidence: string | undefined): Cause {
  return { text, file: place.file.path, line: positionOf(place).line, side, evidence };
}
