import { type Judge, judgesOf } from './judge.ts';
// The files of a change, held against the scope that its base allowed.

import { AGENTS } from '../agents/index.ts';
import { fileKinds } from '../facts/file-kind.ts';
import type { Cause, ChangedFile, Hold, Stray, Strays, Unmeasured } from '../model/api.d.ts';
import type { Call } from '../model/call.ts';
import type { Rule } from '../model/settings.ts';
import { uniqueBy } from '../util/collections.ts';
import { causeAt } from './changes/causes.ts';
import type { Side } from './types.ts';

/** The agents that have settings in the repository. */
async function configuredIn(side: Side): Promise<Judge[]> {
  return (await judgesOf(AGENTS, side)).filter(({ settings }) => settings.files.length > 0);
}

function causeOf(judge: Judge, rule: Rule, side: Cause['side']): Cause {
  return causeAt(side, rule, rule.text, judge.entryOf(rule)?.evidence);
}

/** A rename takes one file away and makes another. */
function callsOf({ path, status, oldPath }: ChangedFile): Call[] {
  const call: Call = { kind: status === 'added' || status === 'renamed' ? 'write' : 'edit', target: path };
  return oldPath === undefined ? [call] : [{ kind: 'edit', target: oldPath }, call];
}

function allowsAnEdit({ settings, decide }: Judge, paths: readonly string[]): boolean {
  return (
    settings.rules.some(({ verdict, text }) => verdict === 'allow' && text.startsWith('Edit(')) ||
    paths.some((target) => decide({ kind: 'edit', target }).verdict === 'allow')
  );
}

function holdsOn(call: Call, judges: readonly Judge[], scoped: readonly Judge[]): Hold[] {
  const answers = judges.map((judge) => ({ judge, ...judge.decide(call) }));
  // Codex cannot say all that Claude Code can, so one policy may give it less. That is no boundary of the team's.
  const isMeant = answers.some(
    ({ judge, verdict, rule }) => judge.agent.id === 'claude' && verdict === 'allow' && judge.entryOf(rule),
  );
  return answers.flatMap(({ judge, verdict, reason, rule }): Hold[] => {
    if (verdict === 'allow') return [];
    const isLoss = isMeant && (!rule || judge.entryOf(rule) !== undefined);
    if (verdict === 'ask' && (isLoss || (!rule && !scoped.includes(judge)))) return [];
    return [{ agent: judge.agent.id, verdict, reason, cause: rule && causeOf(judge, rule, 'base') }];
  });
}

async function outOfScope(base: Side, changed: readonly ChangedFile[], notes: string[]): Promise<Stray[]> {
  const all = await configuredIn(base);
  if (all.length === 0) notes.push('The base has no agent settings, so no file counts as out of scope.');
  const isBroken = ({ settings }: Judge): boolean =>
    settings.refusal !== undefined || settings.files.every(({ faults }) => faults.length > 0);
  const judges = all.filter((judge) => !isBroken(judge));
  const paths = [...changed.map(({ path }) => path), ...base.snapshot.files];
  const scoped = judges.filter((judge) => allowsAnEdit(judge, paths));
  for (const judge of all.filter((each) => !scoped.includes(each))) {
    notes.push(
      isBroken(judge)
        ? `The base's settings for ${judge.agent.title} do not load, so they set no scope.`
        : `The base allows ${judge.agent.title} no edit without asking, so only files that a rule holds count as out of its scope.`,
    );
  }
  return changed.flatMap((file) => {
    const found = callsOf(file).flatMap((call) => holdsOn(call, judges, scoped));
    const denies = found.filter(({ verdict }) => verdict === 'deny');
    const holds = uniqueBy([...denies, ...found], ({ agent }) => agent);
    return holds.length > 0 ? { ...file, holds } : [];
  });
}

async function unmeasured(base: Side, head: Side, changed: readonly ChangedFile[]): Promise<Unmeasured[]> {
  const figures = head.lock?.coverage;
  if (!figures) return [];
  const [judges, kindOf] = await Promise.all([configuredIn(head), fileKinds(head.snapshot)]);
  return changed.flatMap(({ path, status, oldPath }) => {
    const isNew = status === 'added' || (oldPath !== undefined && !base.lock?.coverage?.has(oldPath));
    if (!isNew || figures.has(path) || kindOf(path) !== 'source') return [];
    for (const judge of judges) {
      const { verdict, rule } = judge.decide({ kind: 'edit', target: path });
      if (verdict === 'allow' && rule && judge.entryOf(rule)?.origin === 'coverage')
        return { path, cause: causeOf(judge, rule, 'head') };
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

export async function strays(
  base: Side,
  head: Side,
  changed: readonly ChangedFile[],
  notes: string[],
): Promise<Strays> {
  if (changed.length === 0) return { outOfScope: [], unmeasured: [], deletedTests: [] };
  return {
    outOfScope: await outOfScope(base, changed, notes),
    unmeasured: await unmeasured(base, head, changed),
    deletedTests: await deletedTests(base, head, changed),
  };
}
