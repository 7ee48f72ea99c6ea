// Finds the calls that two sessions decide differently: on existing files, tasks and risky commands, and on
// anything else that their rules could match.

import { riskyCommands } from '../catalog/risky-commands.ts';
import { follow, listTasks } from '../facts/tasks/index.ts';
import { type Decision, withoutLinks, withoutPrompts } from '../model/agent.ts';
import type { Effect } from '../model/api.d.ts';
import { bash, type Call } from '../model/call.ts';
import { affectedKinds, type CallDifference, type Difference } from '../model/changes.ts';
import { directionOf, mayDiffer } from '../model/comparison.ts';
import type { Settings } from '../model/settings.ts';
import { hazardsOf } from '../policy/commands/hazards.ts';
import { commandLine } from '../shell/word.ts';
import { lowerBound } from '../util/collections.ts';
import { codeSpan } from '../util/words.ts';
import { isHookChanged, newFileCalls } from './hook-policy.ts';
import type { Review } from './side.ts';

/** Tried even where no rule names them, since a mode or a rule for all commands decides them too. */
const EVERYDAY_PROGRAMS = ['git', 'rm', 'curl'];

function effectOf(before: Decision, after: Decision): Effect | undefined {
  if (before.certain && after.certain) {
    const direction = directionOf({ before, after });
    return direction && (direction === 'looser' ? 'widens' : 'narrows');
  }
  // A script may seem to write into a folder that the sandbox hides, but what it writes is discarded.
  if (after.rule?.verdict === 'deny' && !after.certain) return undefined;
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
  return riskyCommands()
    .filter(({ words, remote }) => named.has(words[0] ?? '') && !remote)
    .flatMap(({ example, does }) =>
      differingAmong(review, [bash(commandLine(example))]).map((each) => ({ ...each, does })),
    );
}

/**
 * Removed ask rules whose calls still ask, but now only by default. An ask rule prompts in every mode, and the default
 * does not, so the removal matters although no verdict changes.
 */
function removedAskRules({ before, after }: Review, onFiles: readonly Call[]): Difference[] {
  const kept = new Set(after.settings.rules.map(({ verdict, text }) => `${verdict} ${text}`));
  const gone = new Set(
    before.settings.rules.filter(({ verdict, text }) => verdict === 'ask' && !kept.has(`ask ${text}`)),
  );
  if (gone.size === 0) return [];
  const promptless = after.withContext(withoutPrompts(after.context));
  const calls: Call[] = [
    ...onFiles.filter(({ kind }) => kind === 'edit'),
    ...riskyCommands().map(({ example }) => bash(commandLine(example))),
  ];
  return calls.flatMap((call): Difference[] => {
    const { rule, beaten = [] } = before.decide(call);
    // This ask only limited an allow. If the call still asks, that allow is gone too.
    if (!rule || !gone.has(rule) || beaten.some(({ verdict }) => verdict === 'allow')) return [];
    if (after.decide(call).verdict !== 'ask' || promptless.decide(call).verdict !== 'allow') return [];
    gone.delete(rule);
    const reason = `No rule holds ${codeSpan(call.target)} any more, so it asks only until a mode skips prompts`;
    return [{ effect: 'may-widen', doubt: { reason, rule, mayLoosen: true } }];
  });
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
    ...removedAskRules(review, onFiles),
    ...inPatterns(review),
  ];
}
