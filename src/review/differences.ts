// Finds the calls that two sessions decide differently: on existing files, tasks and risky commands, and on
// anything else that their rules could match.

import { ANY_COMMAND, routesThrough } from '../agents/shared/linting.ts';
import { INTERPRETERS } from '../catalog/launchers.ts';
import { riskyCommands } from '../catalog/risky-commands.ts';
import { follow, listTasks } from '../facts/tasks/index.ts';
import { type Decision, withoutLinks, withoutPrompts } from '../model/agent.ts';
import type { Effect } from '../model/api.d.ts';
import { bash, type Call } from '../model/call.ts';
import { affectedKinds, type CallDifference, type Difference, RUNS_ANYTHING } from '../model/changes.ts';
import { directionOf, mayDiffer } from '../model/comparison.ts';
import type { Session } from '../model/session.ts';
import type { Rule, Settings } from '../model/settings.ts';
import { hazardsOf } from '../policy/commands/hazards.ts';
import { commandLine } from '../shell/word.ts';
import { lowerBound, uniqueBy } from '../util/collections.ts';
import { codeSpan } from '../util/words.ts';
import { isHookChanged, newFileCalls } from './hook-policy.ts';
import type { Review } from './side.ts';
import { examplesOf } from './tests/probes.ts';

/** Tried even where no rule names them, since a mode or a rule for all commands decides them too. */
const EVERYDAY_PROGRAMS = ['git', 'rm', 'curl'];

function effectOf(before: Decision, after: Decision): Effect | undefined {
  if (before.certain && after.certain) {
    const direction = directionOf({ before, after });
    return direction && (direction === 'looser' ? 'widens' : 'narrows');
  }
  if (after.isDiscarded || (after.rule?.verdict === 'deny' && !after.certain)) return undefined;
  if (after.certain && directionOf({ before, after }) === 'stricter') return 'narrows';
  return before.certain && mayDiffer(before, after, 'looser') ? 'may-widen' : undefined;
}

function decideBoth({ before, after }: Review, call: Call): Omit<CallDifference, 'effect'> {
  return { call, before: before.decide(call), after: after.decide(call) };
}

function differingAmong(review: Review, calls: readonly Call[]): CallDifference[] {
  return calls.flatMap((call) => {
    const both = decideBoth(review, call);
    const effect = effectOf(both.before, both.after);
    return effect ? [{ ...both, effect, exists: true }] : [];
  });
}

/** The calls on existing files that may be decided differently. Following links is slow, so only possible links are. */
function affectedFiles(review: Review): Call[] {
  const { before, after, head } = review;
  const { agent, context } = after;
  const byHook = isHookChanged(review) ? (['edit'] as const) : undefined;
  const [linked, plain] = [
    affectedKinds(agent, before.settings, after.settings, context),
    affectedKinds(agent, before.settings, after.settings, withoutLinks(context)),
  ];
  const { files } = head.snapshot;
  const linkIndexes = head.possibleLinks && new Set([...head.possibleLinks].map((path) => lowerBound(files, path)));
  const calls: Call[] = [];
  files.forEach((target, place) => {
    const kindsAt = linkIndexes?.has(place) === false ? plain : linked;
    for (const kind of byHook ? new Set([...kindsAt(target), ...byHook]) : kindsAt(target))
      calls.push({ kind, target });
  });
  return calls;
}

async function inTasks(review: Review): Promise<CallDifference[]> {
  const { snapshot } = review.head;
  const { agent, settings, context, folder } = review.after;
  const isAffected = agent.affectedCommands?.(review.before.settings, settings, context) ?? (() => true);
  const found: CallDifference[] = [];
  for (const { invocations } of await listTasks(snapshot, folder)) {
    const calls = invocations.filter(isAffected).map(bash);
    for (const each of differingAmong(review, calls)) {
      const [hazard] = hazardsOf(await follow(snapshot, each.call.target, folder));
      found.push({ ...each, does: hazard?.does });
    }
  }
  return found;
}

function inKnownCommands(review: Review): CallDifference[] {
  const rules = [...review.before.settings.rules, ...review.after.settings.rules];
  const named = new Set([...EVERYDAY_PROGRAMS, ...rules.flatMap(({ text }) => text.match(/[\w-]+/g) ?? [])]);
  const risky = riskyCommands()
    .filter(({ words, remote }) => named.has(words[0] ?? '') && !remote)
    .flatMap(({ example, does }) =>
      differingAmong(review, [bash(commandLine(example))]).map((each) => ({ ...each, does })),
    );
  const routes = INTERPRETERS.filter(({ program }) => named.has(program))
    .flatMap((interpreter) => routesThrough(interpreter))
    .map((route) => bash(route(ANY_COMMAND)));
  const allowed = differingAmong(review, routes).filter(({ after }) => after.verdict === 'allow' && after.rule);
  const opened = uniqueBy(allowed, ({ after }) => after.rule);
  return [...opened.map((each) => ({ ...each, does: RUNS_ANYTHING })), ...risky];
}

/**
 * The ask rules that only `own` has, whose calls ask in `other` too, but only by default. An ask rule prompts in every
 * mode, and the default does not, so it matters although no verdict changes.
 */
function askRulesOnlyIn(own: Session, other: Session, onFiles: readonly Call[]): Map<Rule, Call> {
  const shared = new Set(other.settings.rules.map(({ verdict, text }) => `${verdict} ${text}`));
  const only = new Set(
    own.settings.rules.filter(({ verdict, text }) => verdict === 'ask' && !shared.has(`ask ${text}`)),
  );
  const found = new Map<Rule, Call>();
  if (only.size === 0) return found;
  const promptless = other.withContext(withoutPrompts(other.context));
  const calls: Call[] = [
    ...onFiles.filter(({ kind }) => kind === 'edit'),
    ...riskyCommands().map(({ example }) => bash(commandLine(example))),
    ...examplesOf(own).flatMap(({ rule, calls }) =>
      shared.has(`ask ${rule.text}`) || rule.verdict !== 'ask' ? [] : calls,
    ),
  ];
  for (const call of calls) {
    const { rule, beaten = [] } = own.decide(call);
    // This ask only limits an allow. If the call asks without it, that allow is missing too.
    if (!rule || !only.has(rule) || found.has(rule) || beaten.some(({ verdict }) => verdict === 'allow')) continue;
    if (other.decide(call).verdict === 'ask' && promptless.decide(call).verdict === 'allow') found.set(rule, call);
  }
  return found;
}

function inOtherModes({ before, after }: Review, onFiles: readonly Call[]): Difference[] {
  const removed = [...askRulesOnlyIn(before, after, onFiles)].map(([rule, { target }]): Difference => {
    const reason = `No rule holds ${codeSpan(target)} any more, so it asks only until a mode skips prompts`;
    return { effect: 'may-widen', doubt: { reason, rule, mayLoosen: true } };
  });
  const added = [...askRulesOnlyIn(after, before, onFiles)].map(([rule, { target }]): Difference => {
    const reason = `${codeSpan(target)} now asks even where a mode skips prompts`;
    return { effect: 'narrows', doubt: { reason, rule, mayLoosen: false } };
  });
  return [...removed, ...added];
}

/** What `compare` finds, which includes files and commands that do not exist yet. */
function inPatterns(review: Review): Difference[] {
  const { agent, settings, context } = review.after;
  const { witnesses, doubts } = agent.compare(review.before.settings, settings, context);
  return [
    ...witnesses.flatMap((witness): CallDifference[] => {
      // `compare` knows only the rules, and the hook may keep the verdict as it was.
      const shown = agent.enforcedFile || review.before.agent.enforcedFile ? decideBoth(review, witness.call) : witness;
      const direction = directionOf(shown);
      return direction ? [{ ...shown, effect: direction === 'looser' ? 'widens' : 'narrows' }] : [];
    }),
    ...doubts.flatMap((doubt): Difference[] => {
      const effect = doubt.mayLoosen ? 'may-widen' : 'narrows';
      const shown = doubt.call && decideBoth(review, doubt.call);
      if (doubt.mayLoosen || doubt.setting) return [{ ...shown, effect, doubt } as Difference];
      // That something may have become stricter is of no use to a reviewer.
      const isSure = shown?.after.certain && (shown.before.certain || shown.after.verdict !== shown.before.verdict);
      return shown && isSure ? [{ ...shown, effect, doubt }] : [];
    }),
  ];
}

export async function differencesOf(review: Review): Promise<Difference[]> {
  const textOf = ({ files }: Settings): string => JSON.stringify(files.map(({ path, text }) => [path, text]));
  const [before, after] = [review.before.settings, review.after.settings];
  if ((textOf(before) === textOf(after) && !isHookChanged(review)) || before.refusal || after.refusal) return [];
  const onFiles = affectedFiles(review);
  return [
    ...differingAmong(review, onFiles),
    ...(isHookChanged(review)
      ? differingAmong(review, await newFileCalls(review)).map((each) => ({ ...each, exists: false }))
      : []),
    ...(await inTasks(review)),
    ...inKnownCommands(review),
    ...inOtherModes(review, onFiles),
    ...inPatterns(review),
  ];
}
