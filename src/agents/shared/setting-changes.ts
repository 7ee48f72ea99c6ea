// Helps an agent describe changed settings to `perms diff`, whatever the format of its files.

import type { Difference, SettingChange, SettingSource, Update } from '../../model/changes.ts';
import type { Session } from '../../model/session.ts';
import type { Place, Settings } from '../../model/settings.ts';
import { compareText, isRecord } from '../../util/collections.ts';
import { codeSpan, listed, sample } from '../../util/words.ts';

export interface SettingValue extends Place {
  readonly value: unknown;
}

/** One setting before and after a change. It is undefined on a side that does not set it. */
export interface SettingVersions {
  readonly key: string;
  readonly was: SettingValue | undefined;
  readonly now: SettingValue | undefined;
}

/** A text that is equal for values that differ only in the order of their keys. */
export function canonical(value: unknown): string {
  return JSON.stringify(value ?? null, (_, each: unknown) =>
    isRecord(each) ? Object.fromEntries(Object.entries(each).sort(([a], [b]) => compareText(a, b))) : each,
  );
}

/** The path of keys to each value. For `{ a: { b: 1 }, c: [2] }` that is `[['a', 'b'], ['c']]`. */
export function leafKeys(value: unknown, keys: readonly string[] = []): string[][] {
  if (isRecord(value)) return Object.entries(value).flatMap(([name, inner]) => leafKeys(inner, [...keys, name]));
  return value === undefined ? [] : [[...keys]];
}

export function itemsOnlyIn(own: SettingValue | undefined, other: SettingValue | undefined): unknown[] {
  const known = new Set([other?.value ?? []].flat().map(canonical));
  return [own?.value ?? []].flat().filter((item) => !known.has(canonical(item)));
}

/** The order of a list does not count. */
export function hasChanged({ was, now }: SettingVersions): boolean {
  return itemsOnlyIn(was, now).length + itemsOnlyIn(now, was).length > 0;
}

const shown = (value: unknown): string => codeSpan(typeof value === 'string' ? value : canonical(value));

export function titleOf({ key, was, now }: SettingVersions, isSecret = false): string {
  const name = codeSpan(key);
  if (isSecret) return `${name} ${was ? (now ? 'changes' : 'is removed') : 'is set'}`;
  if (Array.isArray((now ?? was)?.value)) {
    const part = (verb: string, items: unknown[]): string[] =>
      items.length > 0 ? [`${verb} ${sample(items.map(shown))}`] : [];
    return `${name} ${listed([...part('gains', itemsOnlyIn(now, was)), ...part('loses', itemsOnlyIn(was, now))])}`;
  }
  if (!now) return `${name} is no longer ${shown(was?.value)}`;
  return was ? `${name} goes from ${shown(was.value)} to ${shown(now.value)}` : `${name} is set to ${shown(now.value)}`;
}

/** The change to one setting, with a title made from its values unless `more` has one. Empty if neither side sets it. */
export function describeChange(versions: SettingVersions, more: Partial<SettingChange>): SettingChange[] {
  const place = versions.now ?? versions.was;
  if (!place) return [];
  const source: SettingSource = { side: versions.now ? 'head' : 'base', place, name: versions.key, value: place.value };
  return [{ title: titleOf(versions), source, ...more }];
}

/** An MCP server that is added, removed or started differently. Its command may contain secrets, and is not shown. */
export function serverChanges(name: string, versions: SettingVersions): SettingChange[] {
  const { was, now } = versions;
  if (canonical(was?.value) === canonical(now?.value)) return [];
  const what = now ? (was ? 'is started in another way' : 'is added, with whatever tools it offers') : 'is removed';
  const title = `The MCP server ${codeSpan(name)} ${what}`;
  return describeChange(versions, { title, effect: now ? 'may-widen' : 'narrows' });
}

/** Builds `SettingChange.explains`: true for the differences that vanish in `reverted`, where the change is undone. */
export function undoneIn(reverted: Session): (difference: Difference) => boolean {
  return (difference) => {
    if (!difference.call) return false;
    const { before, after } = difference;
    const undone = reverted.decide(difference.call);
    return before.verdict === after.verdict ? undone.reason !== after.reason : undone.verdict === before.verdict;
  };
}

/**
 * Settings files that are deleted, break, or load again. That changes everything in the file for one reason.
 * `withFile` gives the new settings with the old version of one file.
 */
export function loadingChanges<Loaded extends Settings>(
  { before, after }: Update<Loaded>,
  withFile: (file: Loaded['files'][number]) => Loaded,
): SettingChange[] {
  return before.settings.files.flatMap((old): SettingChange | [] => {
    const now = after.settings.files.find(({ path }) => path === old.path);
    const [was, is] = [old.faults[0], now?.faults[0]];
    if (now && Boolean(was) === Boolean(is)) return [];
    const outcome = is ? `no longer loads (${is.message})` : now ? 'loads again' : 'is deleted';
    const fault = is ?? was;
    const place = { file: is && now ? now : old, range: fault?.range ?? { offset: 0, length: 0 } };
    const restored = withFile(old);
    const isUndone = undoneIn(after.withSettings(restored));
    return {
      title: `${codeSpan(old.path)} ${outcome}`,
      source: { side: is ? 'head' : 'base', place, name: fault?.message ?? old.path },
      wholeFile: old.path,
      explains: (each) => each.doubt?.rule?.file.path === old.path || (!restored.refusal && isUndone(each)),
    };
  });
}
