// Gathers differences under their causes.
import type { Cause, Change } from '../../model/api.d.ts';
import { type CallKind, callToJson, isPathKind } from '../../model/call.ts';
import { VERDICTS } from '../../model/verdict.ts';
import { groupBy, uniqueBy } from '../../util/collections.ts';
import { count } from '../../util/words.ts';
import { EFFECTS, type Effect } from '../types.ts';
import { ruleFinder } from './causes.ts';
import { clauseFor, targetsOf } from './clauses.ts';
import type { Difference, Pair, SettingChange, Shown } from './pair.ts';
import { countUntested } from './untested.ts';

type Alike = [Shown, ...Shown[]];

/** A file that changes in several ways is told of by the first. */
const CALL_ORDER: readonly CallKind[] = ['read', 'edit', 'write', 'script', 'bash', 'tool', 'fetch'];
const MOST_CLAUSES = 3;
const MOST_SINGLE_FILES = 3;

const isShown = (difference: Difference): difference is Shown => difference.call !== undefined;
const isFile = ({ call, exists }: Shown): boolean => exists === true && isPathKind(call.kind);

function worstOf(effects: readonly (Effect | undefined)[]): Effect | undefined {
  return EFFECTS.find((effect) => effects.includes(effect));
}

/** Sets of differences that one clause can tell of, the most telling first. */
function alikeSets(differences: readonly Difference[]): Alike[] {
  const ordered = differences
    .filter(isShown)
    .sort(
      (a, b) =>
        EFFECTS.indexOf(a.effect) - EFFECTS.indexOf(b.effect) ||
        Number(!a.exists) - Number(!b.exists) ||
        CALL_ORDER.indexOf(a.call.kind) - CALL_ORDER.indexOf(b.call.kind) ||
        VERDICTS.indexOf(a.after.verdict) - VERDICTS.indexOf(b.after.verdict) ||
        Number(!a.does) - Number(!b.does),
    );
  const once = uniqueBy(ordered, ({ call }) => `${isPathKind(call.kind) || call.kind} ${call.target}`);
  const keyOf = ({ effect, call, before, after, exists }: Shown): string =>
    [effect, call.kind, before.verdict, after.verdict, exists && isPathKind(call.kind) ? 'files' : ''].join();
  return [...groupBy(once, keyOf).values()] as Alike[];
}

async function untestedAmong(pair: Pair, shown: readonly Shown[]): Promise<number | undefined> {
  const edits = shown.filter((each) => isFile(each) && each.call.kind === 'edit' && each.effect !== 'narrows');
  return edits.length === 0 ? undefined : countUntested(pair, targetsOf(edits));
}

/** The fields that show an entry to be true. */
async function proofOf(pair: Pair, shown: readonly Shown[]): Promise<Partial<Change>> {
  const [first] = shown;
  if (!first) return {};
  const { before, after, call } = first;
  const isSure = before.certain && after.certain && before.verdict !== after.verdict;
  const files = targetsOf(shown.filter(isFile)).sort();
  return {
    ...(isSure && { from: before.verdict, to: after.verdict }),
    example: callToJson(call),
    ...(files.length > 0 && { files, untested: await untestedAmong(pair, shown) }),
  };
}

function kindOf(first: Shown): Change['kind'] {
  if (isPathKind(first.call.kind)) return first.exists ? 'files' : 'pattern';
  return first.call.kind === 'bash' ? 'command' : 'tool';
}

function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** What some rules with one reason do in one direction. */
async function ruleEntries(pair: Pair, causes: ReadonlyMap<Difference, Cause | undefined>): Promise<Change[]> {
  const differences = [...causes.keys()];
  const sets = alikeSets(differences);
  const [lead] = sets;
  const [first] = differences;
  if (!lead) {
    if (!first?.doubt) return [];
    const { effect, doubt } = first;
    const summary = doubt.rule ? doubt.reason : capitalised(doubt.reason);
    return [{ effect, kind: doubt.rule ? 'pattern' : 'setting', summary, cause: causes.get(first) }];
  }
  // Past the first set, only existing things of its own kind add anything, such as files that move further.
  const told = sets.filter(
    (set) => set === lead || (set[0].exists && set[0].effect === lead[0].effect && kindOf(set[0]) === kindOf(lead[0])),
  );
  return Promise.all(
    told.map(async (set): Promise<Change> => {
      const proof = await proofOf(pair, set);
      const kind = kindOf(set[0]);
      const isAbsent = kind === 'pattern' && !pair.context.disk.kindOf(`${pair.context.root}/${set[0].call.target}`);
      const rules = kind === 'files' ? new Set(set.map((each) => causes.get(each))).size : 1;
      const note = isAbsent
        ? '; no such file is in the repository'
        : rules > 1
          ? `; by ${rules} generated rules like this one`
          : '';
      const summary = capitalised(clauseFor(set, proof.untested)) + note;
      return { effect: set[0].effect, kind, summary, cause: causes.get(set[0]), ...proof };
    }),
  );
}

async function settingEntry(
  pair: Pair,
  { title, cause, effect: own, isWhole }: SettingChange,
  explained: readonly Difference[],
  parts: readonly SettingChange[],
): Promise<Change[]> {
  const differences = isWhole ? [] : explained;
  const effect = worstOf([own, ...[...differences, ...parts].map((each) => each.effect)]);
  if (!effect) return [];
  const worst = differences.filter((each) => each.effect === effect);
  const sets = alikeSets(worst);
  // A made-up example says little beside real files and commands.
  const real = sets.filter(([{ exists }]) => exists);
  const families = uniqueBy(real.length > 0 ? real : sets, ([{ call }]) =>
    call.kind === 'write' ? 'edit' : call.kind,
  );
  const clauses = await Promise.all(families.map(async (set) => clauseFor(set, await untestedAmong(pair, set))));
  const others = parts.filter((part) => part.effect === effect).length;
  const told = [
    ...clauses.slice(0, MOST_CLAUSES),
    ...(clauses.length === 0 ? worst.flatMap(({ doubt }) => (doubt?.setting ? [] : (doubt?.reason ?? []))) : []).slice(
      0,
      1,
    ),
    ...(others > 0 ? [`this also affects ${count(others, 'hook or other setting', 'hooks or other settings')}`] : []),
  ];
  const summary = told.length > 0 ? `${title}: ${told.join('; ')}` : title;
  return [{ effect, kind: 'setting', summary, cause, ...(await proofOf(pair, sets.flat())) }];
}

/** A fresh coverage report moves many generated rules that each decide one measured file. They are told as one. */
function singleFileRules(
  { head }: Pair,
  caused: readonly (readonly [Difference, Cause | undefined])[],
): Set<Cause | undefined> {
  const singles = [...groupBy(caused, ([, cause]) => cause)].filter(([cause, group]) => {
    const files = targetsOf(group.flatMap(([each]) => (isShown(each) && isFile(each) ? [each] : [])));
    return cause?.evidence !== undefined && files.length === 1 && head.lock?.coverage?.has(files[0] ?? '');
  });
  return new Set(singles.length > MOST_SINGLE_FILES ? singles.map(([cause]) => cause) : []);
}

export async function entriesFor(
  pair: Pair,
  differences: readonly Difference[],
  settings: readonly SettingChange[],
): Promise<Change[]> {
  const lapseOf = (setting: SettingChange): SettingChange | undefined =>
    setting.lapsed ? undefined : settings.find(({ lapsed }) => lapsed === setting.cause.file);
  const bySetting = groupBy(differences, (difference) => {
    const setting = settings.find(({ explains }) => explains?.(difference));
    return setting && (lapseOf(setting) ?? setting);
  });
  const parts = groupBy(settings, lapseOf);
  const entries = (parts.get(undefined) ?? []).map((setting) =>
    settingEntry(pair, setting, bySetting.get(setting) ?? [], parts.get(setting) ?? []),
  );

  const ruleOf = ruleFinder(pair);
  const caused = (bySetting.get(undefined) ?? []).map((difference) => [difference, ruleOf(difference)] as const);
  const withFiles = new Set(caused.flatMap(([each, cause]) => (isShown(each) && isFile(each) ? [cause] : [])));
  const singles = singleFileRules(pair, caused);
  const byRule = groupBy(caused, ([difference, cause]) => {
    if (singles.has(cause)) return String(difference.effect === 'narrows');
    // `init` writes several rules for one reason, such as each spelling of a command.
    const reason = withFiles.has(cause) ? undefined : cause?.evidence;
    const source = reason ?? (cause ? `${cause.file} ${cause.line} ${cause.text}` : difference.doubt?.reason);
    return JSON.stringify([difference.effect === 'narrows', cause?.side, source ?? difference.call?.kind]);
  });
  for (const group of byRule.values()) entries.push(ruleEntries(pair, new Map(group)));
  return (await Promise.all(entries)).flat().map((entry) => ({ ...entry, agent: pair.agent.id }));
}
