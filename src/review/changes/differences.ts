// Every call that two settings decide differently: among what exists, and among what their patterns could match.

import { RISKY_COMMANDS } from '../../catalog/risky-commands.ts';
import { follow, listTasks } from '../../facts/tasks/index.ts';
import { type Decision, withoutLinks, withoutPrompts } from '../../model/agent.ts';
import type { Call } from '../../model/call.ts';
import { affectedKinds } from '../../model/changes.ts';
import { directionOf, mayDiffer } from '../../model/comparison.ts';
import type { Settings } from '../../model/settings.ts';
import { hazardsOf } from '../../policy/commands/hazards.ts';
import { commandLine } from '../../shell/word.ts';
import { lowerBound } from '../../util/collections.ts';
import { codeSpan } from '../../util/words.ts';
import type { Effect } from '../types.ts';
import type { Difference, Pair, Shown } from './pair.ts';

/** Tried even where no rule names them, since a mode or a bare `Bash` rule decides them too. */
const EVERYDAY_PROGRAMS = ['git', 'rm', 'curl'];

function effectOf(before: Decision, after: Decision): Effect | undefined {
  if (before.certain && after.certain) {
    const direction = directionOf({ before, after });
    return direction && (direction === 'looser' ? 'widens' : 'narrows');
  }
  // A script's write into a folder that a deny hides is thrown away.
  if (after.rule?.verdict === 'deny' && !after.certain) return undefined;
  if (after.certain && directionOf({ before, after }) === 'stricter') return 'narrows';
  return before.certain && mayDiffer(before, after, 'looser') ? 'may-widen' : undefined;
}

function decided({ agent, before, after, context }: Pair, call: Call): Omit<Shown, 'effect'> {
  return { call, before: agent.decide(before, call, context), after: agent.decide(after, call, context) };
}

function among(pair: Pair, calls: readonly Call[]): Shown[] {
  return calls.flatMap((call) => {
    const both = decided(pair, call);
    const effect = effectOf(both.before, both.after);
    return effect ? [{ ...both, effect, exists: true }] : [];
  });
}

/** The calls on existing files that may be decided differently. Following a link asks the disk, so few files do. */
function affectedFiles({ agent, before, after, context, head }: Pair): Call[] {
  const [linked, plain] = [
    affectedKinds(agent, before, after, context),
    affectedKinds(agent, before, after, withoutLinks(context)),
  ];
  const { files } = head.snapshot;
  const linkPlaces = head.possibleLinks && new Set([...head.possibleLinks].map((path) => lowerBound(files, path)));
  const calls: Call[] = [];
  files.forEach((target, place) => {
    const kindsAt = linkPlaces?.has(place) === false ? plain : linked;
    for (const kind of kindsAt(target)) calls.push({ kind, target });
  });
  return calls;
}

async function inTasks(pair: Pair): Promise<Shown[]> {
  const { snapshot } = pair.head;
  const isAffected = pair.agent.affectedCommands?.(pair.before, pair.after, pair.context) ?? (() => true);
  const found: Shown[] = [];
  for (const { invocations } of await listTasks(snapshot, pair.folder)) {
    const calls = invocations.filter(isAffected).map((target): Call => ({ kind: 'bash', target }));
    for (const each of among(pair, calls)) {
      const [hazard] = hazardsOf(await follow(snapshot, each.call.target, pair.folder));
      found.push({ ...each, does: hazard?.does });
    }
  }
  return found;
}

function inKnownCommands(pair: Pair): Shown[] {
  const rules = [...pair.before.rules, ...pair.after.rules];
  const named = new Set([...EVERYDAY_PROGRAMS, ...rules.flatMap(({ text }) => text.match(/[\w-]+/g) ?? [])]);
  return RISKY_COMMANDS.filter(({ words, remote }) => named.has(words[0] ?? '') && !remote).flatMap(
    ({ example, does }) =>
      among(pair, [{ kind: 'bash', target: commandLine(example) }]).map((each) => ({
        ...each,
        does,
      })),
  );
}

/** An ask rule holds in every mode, and asking by default does not. So its going changes no verdict today, and still matters. */
function inSkippedPrompts({ agent, before, after, context }: Pair, onFiles: readonly Call[]): Difference[] {
  const kept = new Set(after.rules.map(({ verdict, text }) => `${verdict} ${text}`));
  const gone = new Set(before.rules.filter(({ verdict, text }) => verdict === 'ask' && !kept.has(`ask ${text}`)));
  if (gone.size === 0) return [];
  const calls: Call[] = [
    ...onFiles.filter(({ kind }) => kind === 'edit'),
    ...RISKY_COMMANDS.map(({ example }): Call => ({ kind: 'bash', target: commandLine(example) })),
  ];
  return calls.flatMap((call): Difference[] => {
    const { rule, beaten = [] } = agent.decide(before, call, context);
    // An exception to an allow has no job once the allow is gone.
    if (!rule || !gone.has(rule) || beaten.some(({ verdict }) => verdict === 'allow')) return [];
    const [usual, skipping] = [context, withoutPrompts(context)].map((each) => agent.decide(after, call, each).verdict);
    if (usual !== 'ask' || skipping !== 'allow') return [];
    gone.delete(rule);
    const reason = `No rule holds ${codeSpan(call.target)} any more, so it asks only until a mode skips prompts`;
    return [{ effect: 'may-widen', doubt: { reason, rule, mayLoosen: true } }];
  });
}

function inPatterns(pair: Pair): Difference[] {
  const { witnesses, doubts } = pair.agent.compare(pair.before, pair.after, pair.context);
  return [
    ...witnesses.map(
      (witness): Shown => ({ ...witness, effect: directionOf(witness) === 'looser' ? 'widens' : 'narrows' }),
    ),
    ...doubts.flatMap((doubt): Difference[] => {
      const effect = doubt.mayLoosen ? 'may-widen' : 'narrows';
      const shown = doubt.call && decided(pair, doubt.call);
      if (doubt.mayLoosen || doubt.setting) return [{ ...shown, effect, doubt } as Difference];
      // That something may have become stricter is of no use to a reviewer.
      const isSure = shown?.after.certain && (shown.before.certain || shown.after.verdict !== shown.before.verdict);
      return shown && isSure ? [{ ...shown, effect, doubt }] : [];
    }),
  ];
}

export async function differencesOf(pair: Pair): Promise<Difference[]> {
  const textOf = ({ files }: Settings): string => JSON.stringify(files.map(({ path, text }) => [path, text]));
  if (textOf(pair.before) === textOf(pair.after) || pair.before.refusal || pair.after.refusal) return [];
  const onFiles = affectedFiles(pair);
  return [
    ...among(pair, onFiles),
    ...(await inTasks(pair)),
    ...inKnownCommands(pair),
    ...inSkippedPrompts(pair, onFiles),
    ...inPatterns(pair),
  ];
}
