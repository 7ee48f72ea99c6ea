// Single settings, as they stand on either side.
import { isTable } from '../../agents/codex/settings/table.ts';
import type { Place } from '../../model/settings.ts';
import { compareText } from '../../util/collections.ts';
import { codeSpan, listed, sample } from '../../util/words.ts';
import type { Effect } from '../types.ts';
import { settingCause } from './causes.ts';
import type { Pair, SettingChange } from './pair.ts';

export interface Value extends Place {
  readonly value: unknown;
}

export interface Moved {
  readonly key: string;
  readonly was: Value | undefined;
  readonly now: Value | undefined;
}

/** Equal for values that differ only in the order of their keys. */
export function canonical(value: unknown): string {
  return JSON.stringify(value ?? null, (_, each: unknown) =>
    isTable(each) ? Object.fromEntries(Object.entries(each).sort(([a], [b]) => compareText(a, b))) : each,
  );
}

/** The keys that lead to each value that is no table. */
export function leavesOf(value: unknown, keys: readonly string[] = []): string[][] {
  return isTable(value)
    ? Object.entries(value).flatMap(([name, inner]) => leavesOf(inner, [...keys, name]))
    : value === undefined
      ? []
      : [[...keys]];
}

function itemsOnlyIn(own: Value | undefined, other: Value | undefined): unknown[] {
  const known = new Set([other?.value ?? []].flat().map(canonical));
  return [own?.value ?? []].flat().filter((item) => !known.has(canonical(item)));
}

/** A list counts as a set. */
export function hasMoved({ was, now }: Moved): boolean {
  return itemsOnlyIn(was, now).length + itemsOnlyIn(now, was).length > 0;
}

const shown = (value: unknown): string => codeSpan(typeof value === 'string' ? value : canonical(value));

function titleOf({ key, was, now }: Moved, isSecret: boolean): string {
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

/** Nothing where neither side has the setting. */
export function changeOf(pair: Pair, moved: Moved, more: Partial<SettingChange>, isSecret = false): SettingChange[] {
  const place = moved.now ?? moved.was;
  if (!place) return [];
  const cause = settingCause(pair, moved.now ? 'head' : 'base', place, moved.key, place.value);
  return [{ title: titleOf(moved, isSecret), cause, ...more }];
}

/** A setting that no verdict shows, and that can still let an agent do more. */
export interface Watched {
  readonly keys: RegExp;
  /** Whether having it permits or restricts. With `either`, any change may widen. */
  readonly sense: 'permits' | 'restricts' | 'either';
  /** Follows "it". */
  readonly does: string;
  readonly isSecret?: boolean;
}

export function watchedChanges(pair: Pair, moved: Moved, table: readonly Watched[]): SettingChange[] {
  const watched = table.find(({ keys }) => keys.test(moved.key));
  if (!watched) return [];
  const { sense, does, isSecret } = watched;
  const isOn = (item: unknown): boolean => sense === 'either' || (item !== false && item !== 'disabled');
  const [gains, loses] = [itemsOnlyIn(moved.now, moved.was).some(isOn), itemsOnlyIn(moved.was, moved.now).some(isOn)];
  if (!gains && !loses) return [];
  const effect: Effect = sense === 'either' || (sense === 'permits' ? gains : loses) ? 'may-widen' : 'narrows';
  return changeOf(pair, moved, { effect }, isSecret).map((change) => ({
    ...change,
    title: `${change.title}; it ${does}`,
  }));
}

/** An MCP server that comes, goes or is started in another way. How it is started may hold secrets. */
export function serverChanges(pair: Pair, name: string, moved: Moved): SettingChange[] {
  const { was, now } = moved;
  if (canonical(was?.value) === canonical(now?.value)) return [];
  const what = now ? (was ? 'is started in another way' : 'is added, with whatever tools it offers') : 'is removed';
  return changeOf(
    pair,
    moved,
    { title: `The MCP server ${codeSpan(name)} ${what}`, effect: now ? 'may-widen' : 'narrows' },
    true,
  );
}
