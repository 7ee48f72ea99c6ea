// The changed files that a reviewer should look at: those that the base's rules would not have let an agent edit,
// new source that no coverage report measures, and deleted tests.

import { AGENTS } from '../agents/index.ts';
import { fileKinds } from '../facts/file-kind.ts';
import { lazyHistory } from '../facts/index.ts';
import type { Agent } from '../model/agent.ts';
import type { ChangedFile, Hold, Stray, Strays, Unmeasured } from '../model/api.d.ts';
import type { Call } from '../model/call.ts';
import type { Session } from '../model/session.ts';
import { featureMatcher } from '../policy/features.ts';
import { CONFIG_FILE } from '../project/config.ts';
import { uniqueBy } from '../util/collections.ts';
import { codeSpan, listed } from '../util/words.ts';
import { causeAt, configOf, entryOf, type Side, sessionsOf } from './side.ts';

const ANY_NEW_FILE: Call = { kind: 'write', target: 'any-new-file' };

async function configuredIn(side: Side): Promise<Session[]> {
  return (await sessionsOf(AGENTS, side)).filter(({ settings }) => settings.files.length > 0);
}

/** A rename deletes one file and creates another. */
function callsOf({ path, status, oldPath }: ChangedFile): Call[] {
  const call: Call = { kind: status === 'added' || status === 'renamed' ? 'write' : 'edit', target: path };
  return oldPath === undefined ? [call] : [{ kind: 'edit', target: oldPath }, call];
}

/** Settings that allow no edit have no scope: every edit asks by default, so no file is out of scope. */
function hasScope(session: Session, paths: readonly string[]): boolean {
  const isAllowed = (target: string): boolean => session.decide({ kind: 'edit', target }).verdict === 'allow';
  return session.agent.grantsEdits?.(session.settings) || paths.some(isAllowed);
}

/** Why each agent could not have made this call by itself. */
function restrictionsOn(call: Call, base: Side, sessions: readonly Session[], scoped: readonly Session[]): Hold[] {
  const answers = sessions.map((session) => ({ session, ...session.decide(call) }));
  // An agent that cannot express the policy exactly asks for more than the team meant it to. That is a loss, not a limit.
  const isInPolicy = answers.some(
    ({ session, verdict, rule }) => session.agent.manifest.hasExactScope && verdict === 'allow' && entryOf(base, rule),
  );
  return answers.flatMap(({ session, verdict, reason, rule, isByHook }): Hold[] => {
    if (verdict === 'allow') return [];
    const entry = entryOf(base, rule);
    const isLoss = isInPolicy && (!rule || entry !== undefined);
    // A rule that holds every file, such as read access to the whole workspace, is a default too.
    const isDefault = (): boolean => !rule || rule === session.decide(ANY_NEW_FILE).rule;
    if (verdict === 'ask' && !isByHook && (isLoss || (!scoped.includes(session) && isDefault()))) return [];
    return [
      { agent: session.agent.id, verdict, reason, cause: rule && causeAt('base', rule, rule.text, entry?.evidence) },
    ];
  });
}

async function outOfScope(
  base: Side,
  changed: readonly ChangedFile[],
): Promise<{ outOfScope: Stray[]; notes: string[] }> {
  const all = await configuredIn(base);
  if (all.length === 0)
    return { outOfScope: [], notes: ['The base has no agent settings, so no file counts as out of scope.'] };
  const loaded = all.filter(
    ({ settings }) => !settings.refusal && settings.files.some(({ faults }) => faults.length === 0),
  );
  const paths = [...changed.map(({ path }) => path), ...base.snapshot.files];
  const scoped = loaded.filter((session) => hasScope(session, paths));
  const notes = all
    .filter((session) => !scoped.includes(session))
    .map((session) =>
      loaded.includes(session)
        ? `The base allows ${session.agent.title} no edit without asking, so only files that a rule holds count as out of its scope.`
        : `The base's settings for ${session.agent.title} do not load, so they set no scope.`,
    );
  const files = changed.flatMap((file) => {
    const found = callsOf(file).flatMap((call) => restrictionsOn(call, base, loaded, scoped));
    const denies = found.filter(({ verdict }) => verdict === 'deny');
    const holds = uniqueBy([...denies, ...found], ({ agent }) => agent);
    return holds.length > 0 ? { ...file, holds } : [];
  });
  return { outOfScope: files, notes };
}

/** New source files with no coverage figure, which a rule allows because other files are well covered. */
async function unmeasured(base: Side, head: Side, changed: readonly ChangedFile[]): Promise<Unmeasured[]> {
  const figures = head.lock?.coverage;
  if (!figures) return [];
  const [sessions, kindOf] = await Promise.all([configuredIn(head), fileKinds(head.snapshot)]);
  return changed.flatMap(({ path, status, oldPath }) => {
    const isNew = status === 'added' || (oldPath !== undefined && !base.lock?.coverage?.has(oldPath));
    if (!isNew || figures.has(path) || kindOf(path) !== 'source') return [];
    for (const session of sessions) {
      const { verdict, rule } = session.decide({ kind: 'edit', target: path });
      const entry = entryOf(head, rule);
      if (verdict === 'allow' && rule && entry?.origin === 'coverage')
        return { path, cause: causeAt('head', rule, rule.text, entry.evidence) };
    }
    return [];
  });
}

/** A test that is renamed to something else no longer runs either. */
async function deletedTests(base: Side, head: Side, changed: readonly ChangedFile[]): Promise<string[]> {
  const [before, after] = await Promise.all([fileKinds(base.snapshot), fileKinds(head.snapshot)]);
  return changed.flatMap(({ path, status, oldPath = path }) => {
    const isGone = status === 'deleted' || (status === 'renamed' && after(path) !== 'test');
    return isGone && before(oldPath) === 'test' ? oldPath : [];
  });
}

/** Adds the files outside the features of `--scope`. The base defines them, so that a change cannot excuse itself. */
async function withFeatureScope(
  base: Side,
  changed: readonly ChangedFile[],
  names: readonly string[],
  strays: readonly Stray[],
): Promise<Stray[]> {
  const { snapshot } = base;
  const { config = { version: 1 } } = await configOf(base);
  const history = lazyHistory(snapshot.root);
  const isInside = await featureMatcher(names, { snapshot, history }, { config, configFile: CONFIG_FILE });
  const held = new Map(strays.map((stray) => [stray.path, stray]));
  const agent = (await configuredIn(base))[0]?.agent ?? (AGENTS[0] as Agent);
  const hold: Hold = { agent: agent.id, verdict: 'ask', reason: `it is outside ${listed(names.map(codeSpan))}` };
  return changed.flatMap(
    (file) =>
      held.get(file.path) ?? (callsOf(file).every(({ target }) => isInside(target)) ? [] : { ...file, holds: [hold] }),
  );
}

export async function checkChangedFiles(
  base: Side,
  head: Side,
  changed: readonly ChangedFile[],
  features: readonly string[] = [],
): Promise<Strays & { readonly notes: readonly string[] }> {
  if (changed.length === 0) return { outOfScope: [], unmeasured: [], deletedTests: [], notes: [] };
  const found = await outOfScope(base, changed);
  return {
    ...(features.length > 0
      ? { outOfScope: await withFeatureScope(base, changed, features, found.outOfScope), notes: [] }
      : found),
    unmeasured: await unmeasured(base, head, changed),
    deletedTests: await deletedTests(base, head, changed),
  };
}
