// Puts generated entries into the agents' files, beside what people wrote and without changing any of that.
import { type Entry, identityOf, type KeyEntry, type RuleEntry } from '../model/entry.ts';
import type { Snapshot } from '../model/snapshot.ts';
import { withChanges } from '../repo/overlay.ts';
import { getOrCreate, groupBy, uniqueBy } from '../util/collections.ts';
import { itemsOf, type JsonNode, jsonValue } from '../util/json-tree.ts';
import { mergeBlocks } from './blocks.ts';
import { JsonDraft } from './json-draft.ts';
import type { Lock, Made } from './lock.ts';

export interface Merged {
  /** By file. Undefined where the file is to be deleted. */
  readonly texts: Map<string, string | undefined>;
  /** The wanted entries that the lock will record. One that a person wrote first stays theirs, and is left out. */
  readonly owned: Entry[];
  readonly made: Made[];
  /** Rules that the lock has and the file no longer does. */
  readonly missing: RuleEntry[];
  /** Wanted keys that a person has given another value, which stays. */
  readonly overridden: { readonly entry: KeyEntry; readonly value: string }[];
}

/**
 * Replaces the lock's entries by the wanted ones, and leaves all else in the agents' files as it is. With
 * `isPreview` the result is never written, so a merge that would lose a person's text is no error.
 */
export async function mergeEntries(
  snapshot: Snapshot,
  lock: Lock,
  wanted: readonly Entry[],
  isPreview = false,
): Promise<Merged> {
  const merged: Merged = { texts: new Map(), owned: [], made: [], missing: [], overridden: [] };
  const locked = new Set(lock.entries.map(identityOf));
  const distinct = uniqueBy(wanted, identityOf);
  for (const [file, entries] of groupBy([...distinct, ...lock.entries], (entry) => entry.file)) {
    const old = lock.entries.filter((entry) => entry.file === file);
    const now = distinct.filter((entry) => entry.file === file);
    const before = await snapshot.read(file);
    if (!file.endsWith('.json')) {
      const { text, owned, made, missing } = mergeBlocks(file, before, old, now, lock.made, isPreview);
      merged.texts.set(file, text);
      merged.owned.push(...owned);
      merged.made.push(...made);
      merged.missing.push(...missing);
      continue;
    }
    const draft = new JsonDraft(file, before, lock.made);
    for (const [at, here] of groupBy(entries, (entry) => entry.at)) {
      const [was, is] = [old, now].map((all) => all.filter((entry) => entry.at === at));
      if (here[0]?.kind === 'key') mergeKey(draft, at, was as KeyEntry[], is?.[0] as KeyEntry | undefined, merged);
      else mergeRules(draft, at, was as RuleEntry[], is as RuleEntry[], locked, merged);
    }
    draft.tidy();
    merged.texts.set(file, draft.text);
    merged.made.push(...draft.made);
  }
  return merged;
}

function mergeKey(
  draft: JsonDraft,
  at: string,
  old: readonly KeyEntry[],
  wanted: KeyEntry | undefined,
  merged: Merged,
): void {
  const node = draft.node(at);
  const isChanging = node?.value !== wanted?.value;
  if (node && !old.some(({ value }) => value === node.value)) {
    if (wanted && isChanging) merged.overridden.push({ entry: wanted, value: draft.source(at) ?? '' });
  } else if (wanted) {
    if (isChanging) draft.set(at, JSON.stringify(wanted.value));
    merged.owned.push(wanted);
  } else draft.remove(at);
}

/** Generated rules that have to come first, but now follow a person's. They are removed and inserted again. */
function misplaced(items: readonly JsonNode[], old: readonly RuleEntry[], wanted: readonly RuleEntry[]): JsonNode[] {
  const ours = new Set(old.map(({ text }) => text));
  const leading = new Set(wanted.filter(({ text, leads }) => leads && ours.has(text)).map(({ text }) => text));
  const firstOfTheirs = items.findIndex(({ value }) => !ours.has(value));
  const copies = groupBy(items, ({ value }) => value);
  if (firstOfTheirs < 0) return [];
  return items.slice(firstOfTheirs).filter(({ value }) => leading.has(value) && copies.get(value)?.length === 1);
}

/** A hook is an object, which the lock has as compact JSON. Any other rule is a string. */
function textOf(node: JsonNode): unknown {
  return node.type === 'object' ? JSON.stringify(jsonValue(node)) : node.value;
}

export function sourceOf({ text, origin }: RuleEntry): string {
  return origin === 'hook'
    ? text.replace(/"[^"]*"|[:,{]|\}/g, (mark) => (mark[0] === '"' ? mark : mark === '}' ? ' }' : `${mark} `))
    : JSON.stringify(text);
}

function mergeRules(
  draft: JsonDraft,
  at: string,
  old: readonly RuleEntry[],
  wanted: readonly RuleEntry[],
  locked: ReadonlySet<string>,
  merged: Merged,
): void {
  // Of two equal rules, the later is taken to be ours.
  const indexes = (): Map<unknown, number> =>
    new Map(itemsOf(draft.node(at)).map((node, index) => [textOf(node), index]));
  const before = indexes();
  const wantedTexts = new Set(wanted.map(({ text }) => text));
  merged.missing.push(...old.filter(({ text }) => !before.has(text)));
  const items = itemsOf(draft.node(at));
  const stale = old
    .filter(({ text }) => !wantedTexts.has(text))
    .flatMap(({ text }) => items[before.get(text) ?? -1] ?? []);
  draft.removeItems(at, new Set([...stale, ...misplaced(items, old, wanted)]));

  const present = indexes();
  const owned = wanted.filter((entry) => locked.has(identityOf(entry)) || !present.has(entry.text));
  merged.owned.push(...owned);
  // A new rule goes after the generated one that precedes it, so that generated rules keep their order.
  const insertions = new Map<number, string[]>();
  const firstOfOurs = owned
    .map(({ text, leads }) => (leads ? undefined : present.get(text)))
    .find((index) => index !== undefined);
  const next = { leading: 0, other: firstOfOurs ?? itemsOf(draft.node(at)).length };
  for (const entry of owned) {
    const { text, leads } = entry;
    const [group, index] = [leads ? 'leading' : 'other', present.get(text)] as const;
    if (index === undefined) getOrCreate(insertions, next[group], () => []).push(sourceOf(entry));
    else next[group] = index + 1;
  }
  if (insertions.size > 0) draft.insert(at, 'array', insertions);
}

/** The files as people wrote them, with all that the lock records taken out. */
export async function withoutGenerated(snapshot: Snapshot, lock: Lock): Promise<Snapshot> {
  return withChanges(snapshot, (await mergeEntries(snapshot, lock, [], true)).texts);
}

export function textsOf(merged: readonly Merged[]): Map<string, string | undefined> {
  return new Map(merged.flatMap(({ texts }) => [...texts]));
}
