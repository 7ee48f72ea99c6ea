// Groups differences under the rule or setting that causes them, so that a reviewer reads one change for each cause.

import type { Cause, Change, Effect } from '../model/api.d.ts';
import { type CallKind, callToJson, isPathKind } from '../model/call.ts';
import { type CallDifference, type Difference, RUNS_ANYTHING, type SettingChange } from '../model/changes.ts';
import type { Session } from '../model/session.ts';
import type { Rule } from '../model/settings.ts';
import { VERDICTS } from '../model/verdict.ts';
import { cachedFor, groupBy, uniqueBy } from '../util/collections.ts';
import { count } from '../util/words.ts';
import { clauseFor, countUntested, isPiped, targetsOf } from './clauses.ts';
import { EFFECTS, entryOf, type Review, ruleCause, settingCause } from './side.ts';

/** The fields of a change that name the rule behind it. */
type RuleCause = Pick<Change, 'rule' | 'origin'> & { readonly cause: Cause };

type Similar = [CallDifference, ...CallDifference[]];

/** A file that changes in several ways is reported by the first of these. */
const CALL_ORDER: readonly CallKind[] = ['read', 'edit', 'write', 'script', 'bash', 'tool', 'fetch'];
const MOST_CLAUSES = 3;
const MOST_SINGLE_FILES = 3;
/** How many changed rules are removed in turn, to find one that changes a verdict without being the deciding rule. */
const MOST_SUSPECTS = 50;

const hasCall = (difference: Difference): difference is CallDifference => difference.call !== undefined;
const isFile = ({ call, exists }: CallDifference): boolean => exists === true && isPathKind(call.kind);

function worstOf(effects: readonly (Effect | undefined)[]): Effect | undefined {
  return EFFECTS.find((effect) => effects.includes(effect));
}

/** Groups the differences that one clause can describe. The most important group comes first. */
function similarSets(differences: readonly Difference[]): Similar[] {
  const calls = differences.filter(hasCall);
  const plainEffects = new Set(calls.flatMap(({ call, effect }) => (isPiped(call.target) ? [] : effect)));
  const ordered = calls
    .filter(({ call, effect }) => !isPiped(call.target) || !plainEffects.has(effect))
    .sort(
      (a, b) =>
        EFFECTS.indexOf(a.effect) - EFFECTS.indexOf(b.effect) ||
        Number(!a.exists) - Number(!b.exists) ||
        CALL_ORDER.indexOf(a.call.kind) - CALL_ORDER.indexOf(b.call.kind) ||
        VERDICTS.indexOf(a.after.verdict) - VERDICTS.indexOf(b.after.verdict) ||
        Number(a.does !== RUNS_ANYTHING) - Number(b.does !== RUNS_ANYTHING) ||
        Number(!a.does) - Number(!b.does),
    );
  const once = uniqueBy(ordered, ({ call }) => `${isPathKind(call.kind) || call.kind} ${call.target}`);
  const keyOf = ({ effect, call, before, after, exists }: CallDifference): string =>
    [effect, call.kind, before.verdict, after.verdict, exists && isPathKind(call.kind) ? 'files' : ''].join();
  return [...groupBy(once, keyOf).values()] as Similar[];
}

async function untestedAmong(review: Review, differences: readonly CallDifference[]): Promise<number | undefined> {
  const edits = differences.filter((each) => isFile(each) && each.call.kind === 'edit' && each.effect !== 'narrows');
  return edits.length === 0 ? undefined : countUntested(review, targetsOf(edits));
}

/** The fields that let a reviewer check a change: an example call, its verdicts, and the files affected. */
async function witnessFields(review: Review, differences: readonly CallDifference[]): Promise<Partial<Change>> {
  const [first] = differences;
  if (!first) return {};
  const { before, after, call } = first;
  const isSure = before.certain && after.certain && before.verdict !== after.verdict;
  const files = targetsOf(differences.filter(isFile)).sort();
  return {
    ...(isSure && { from: before.verdict, to: after.verdict }),
    example: callToJson(call),
    ...(first.does && { does: first.does }),
    ...(files.length > 0 && { files, untested: await untestedAmong(review, differences) }),
  };
}

function kindOf(first: CallDifference): Change['kind'] {
  if (isPathKind(first.call.kind)) return first.exists ? 'files' : 'pattern';
  return first.call.kind === 'bash' ? 'command' : 'tool';
}

function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** The changes that one rule causes in one direction. Generated rules with the same evidence count as one. */
async function ruleChanges(review: Review, causes: ReadonlyMap<Difference, RuleCause | undefined>): Promise<Change[]> {
  const differences = [...causes.keys()];
  const sets = similarSets(differences);
  const [leading] = sets;
  const [first] = differences;
  if (!leading) {
    if (!first?.doubt) return [];
    const { effect, doubt } = first;
    const summary = doubt.rule ? doubt.reason : capitalised(doubt.reason);
    return [{ effect, kind: doubt.rule ? 'pattern' : 'setting', summary, ...causes.get(first) }];
  }
  // A later set is reported only if it is about real files or commands of the same kind, with other verdicts.
  const reported = sets.filter(
    (set) =>
      set === leading ||
      (set[0].exists && set[0].effect === leading[0].effect && kindOf(set[0]) === kindOf(leading[0])),
  );
  const { disk, root } = review.after.context;
  return Promise.all(
    reported.map(async (set): Promise<Change> => {
      const proof = await witnessFields(review, set);
      const kind = kindOf(set[0]);
      const rules = new Set(set.map((each) => causes.get(each))).size;
      const isAbsent = kind === 'pattern' && !disk.kindOf(`${root}/${set[0].call.target}`);
      const byRules = kind === 'files' && rules > 1 ? `; by ${rules} generated rules like this one` : '';
      const note = isAbsent ? '; no such file is in the repository' : byRules;
      const summary = capitalised(clauseFor(set, proof.untested)) + note;
      return { effect: set[0].effect, kind, summary, ...causes.get(set[0]), ...proof };
    }),
  );
}

/** A changed setting, with the differences that it explains and the other changes (`parts`) that are folded into it. */
async function settingChange(
  review: Review,
  { title, source, effect: own, hidesDifferences }: SettingChange,
  explained: readonly Difference[],
  parts: readonly SettingChange[],
): Promise<Change[]> {
  const differences = hidesDifferences ? [] : explained;
  const effect = worstOf([own, ...[...differences, ...parts].map((each) => each.effect)]);
  if (!effect) return [];
  const worst = differences.filter((each) => each.effect === effect);
  const sets = similarSets(worst);
  // A made-up example says little beside real files and commands.
  const real = sets.filter(([{ exists }]) => exists);
  const setPerKind = uniqueBy(real.length > 0 ? real : sets, ([{ call }]) =>
    call.kind === 'write' ? 'edit' : call.kind,
  );
  const clauses = await Promise.all(setPerKind.map(async (set) => clauseFor(set, await untestedAmong(review, set))));
  const others = parts.filter((part) => part.effect === effect).length;
  const doubts = worst.flatMap(({ doubt }) => (doubt && !doubt.setting ? doubt.reason : []));
  const reported = [
    ...(clauses.length > 0 ? clauses.slice(0, MOST_CLAUSES) : doubts.slice(0, 1)),
    ...(others > 0 ? [`this also affects ${count(others, 'hook or other setting', 'hooks or other settings')}`] : []),
  ];
  const summary = reported.length > 0 ? `${title}: ${reported.join('; ')}` : title;
  const cause = settingCause(review, source);
  return [{ effect, kind: 'setting', summary, cause, ...(await witnessFields(review, sets.flat())) }];
}

/** Makes the function that finds the rule responsible for a difference. One rule always gives the same object. */
function ruleFinder(review: Review): (difference: Difference) => RuleCause | undefined {
  const { before, after } = review;
  const nameOf = ({ verdict, text }: Rule): string => `${verdict} ${text}`;
  const namesIn = cachedFor(({ settings }: Session) => new Set(settings.rules.map(nameOf)));
  const headRules = new Set(after.settings.rules);
  const isChanged = (rule: Rule | undefined): boolean =>
    rule !== undefined && !namesIn(headRules.has(rule) ? before : after).has(nameOf(rule));
  const causeOf = cachedFor((rule: Rule): RuleCause => {
    const side = headRules.has(rule) ? 'head' : 'base';
    const entry = entryOf(review[side], rule);
    return {
      cause: ruleCause(review, side, rule),
      ...(entry && { origin: entry.origin }),
      ...(isChanged(rule) && { rule: { verdict: rule.verdict, status: side === 'head' ? 'added' : 'removed' } }),
    };
  });
  const without = cachedFor((rule: Rule): Session => {
    const session = headRules.has(rule) ? after : before;
    return session.withSettings(session.agent.amend?.(session.settings, new Map([[rule, []]])) ?? session.settings);
  });
  // A negated pattern, for example, changes a verdict without being named in the decision.
  const suspects = [...after.settings.rules, ...before.settings.rules].filter(isChanged).slice(0, MOST_SUSPECTS);
  const changesVerdict = (rule: Rule, difference: CallDifference): boolean =>
    without(rule).decide(difference.call).verdict !== difference[headRules.has(rule) ? 'after' : 'before'].verdict;

  return (difference) => {
    if (!difference.call) return difference.doubt.rule && causeOf(difference.doubt.rule);
    const deciding = [difference.after.rule, difference.before.rule];
    const rule =
      deciding.find(isChanged) ??
      difference.doubt?.rule ??
      suspects.find((each) => changesVerdict(each, difference)) ??
      deciding.find(Boolean);
    return rule && causeOf(rule);
  };
}

/** A new coverage report changes many generated rules that each decide one file. These are reported as one change. */
function singleFileRules(
  { head }: Review,
  caused: readonly (readonly [Difference, RuleCause | undefined])[],
): Set<RuleCause | undefined> {
  const singles = [...groupBy(caused, ([, cause]) => cause)].filter(([cause, group]) => {
    const files = targetsOf(group.flatMap(([each]) => (hasCall(each) && isFile(each) ? [each] : [])));
    return cause?.origin !== undefined && files.length === 1 && head.lock?.coverage?.has(files[0] ?? '');
  });
  return new Set(singles.length > MOST_SINGLE_FILES ? singles.map(([cause]) => cause) : []);
}

/** A difference goes to the first setting change that explains it, or else to a rule. */
export async function changesByCause(
  review: Review,
  differences: readonly Difference[],
  settings: readonly SettingChange[],
): Promise<Change[]> {
  const fileChangeOf = (setting: SettingChange): SettingChange | undefined =>
    setting.wholeFile ? undefined : settings.find(({ wholeFile }) => wholeFile === setting.source.place.file.path);
  const bySetting = groupBy(differences, (difference) => {
    const setting = settings.find(({ explains }) => explains?.(difference));
    return setting && (fileChangeOf(setting) ?? setting);
  });
  const parts = groupBy(settings, fileChangeOf);
  const changes = (parts.get(undefined) ?? []).map((setting) =>
    settingChange(review, setting, bySetting.get(setting) ?? [], parts.get(setting) ?? []),
  );

  const ruleOf = ruleFinder(review);
  const caused = (bySetting.get(undefined) ?? []).map((difference) => [difference, ruleOf(difference)] as const);
  const withFiles = new Set(caused.flatMap(([each, cause]) => (hasCall(each) && isFile(each) ? [cause] : [])));
  const singles = singleFileRules(review, caused);
  const byRule = groupBy(caused, ([difference, found]) => {
    if (singles.has(found)) return String(difference.effect === 'narrows');
    const cause = found?.cause;
    // `init` writes several rules for one reason, such as each spelling of a command.
    const reason = withFiles.has(found) ? undefined : cause?.evidence;
    const source = reason ?? (cause ? `${cause.file} ${cause.line} ${cause.text}` : difference.doubt?.reason);
    return JSON.stringify([difference.effect === 'narrows', cause?.side, source ?? difference.call?.kind]);
  });
  for (const group of byRule.values()) changes.push(ruleChanges(review, new Map(group)));
  return (await Promise.all(changes)).flat();
}
