// Finds drift: the differences between an agent's files and what `init` would write now.

import { type Agent, type Context, startedIn } from '../model/agent.ts';
import { isSame } from '../model/comparison.ts';
import { type Entry, identityOf, type RuleEntry, verdictOf } from '../model/entry.ts';
import { agentOfFile, startFolderOf } from '../model/manifest.ts';
import type { Snapshot } from '../model/snapshot.ts';
import { VERDICTS } from '../model/verdict.ts';
import { withChanges } from '../repo/overlay.ts';
import { uniqueBy } from '../util/collections.ts';
import { withoutFormat } from './blocks.ts';
import { valueAt } from './json-draft.ts';
import type { Lock } from './lock.ts';
import type { Merged } from './merge.ts';

export interface Drift {
  readonly kind: 'missing' | 'stale' | 'changed';
  readonly file: string;
  readonly rule?: string;
  readonly message: string;
}

function ruleDrift(file: string, locked: readonly Entry[], { owned, missing }: Merged): Drift[] {
  const rules = (entries: readonly Entry[]): RuleEntry[] =>
    entries.filter((entry): entry is RuleEntry => entry.kind === 'rule' && entry.file === file);
  const identities = (entries: readonly Entry[]): Set<string> => new Set(entries.map(identityOf));
  const [was, wanted, gone] = [identities(locked), identities(owned), identities(missing)];
  const drift = (kind: Drift['kind'], entry: RuleEntry, problem: string): Drift => {
    // An item of a list such as the sandbox's paths has no verdict.
    if (entry.origin === 'hook') return { kind, file, rule: entry.text, message: `the hook at ${entry.at} ${problem}` };
    const place = VERDICTS.includes(verdictOf(entry)) ? verdictOf(entry) : entry.at;
    return { kind, file, rule: entry.text, message: `${place} ${entry.text.replace(/\s*\n\s*/g, ' ')} ${problem}` };
  };
  return [
    ...rules(owned).flatMap((entry) => {
      if (gone.has(identityOf(entry))) return drift('missing', entry, `was deleted or edited (${entry.evidence})`);
      return was.has(identityOf(entry)) ? [] : drift('missing', entry, `is missing (${entry.evidence})`);
    }),
    ...rules(locked)
      .filter((entry) => !wanted.has(identityOf(entry)) && !gone.has(identityOf(entry)))
      .map((entry) => drift('stale', entry, 'is no longer called for')),
  ];
}

/**
 * A key that a person changed is drift until the next `init` accepts it as theirs. A sandbox that is off stays drift
 * for as long as the config asks for one.
 */
function keyDrift(
  file: string,
  text: string,
  locked: readonly Entry[],
  { owned, overridden, texts }: Merged,
  sandboxKey?: string,
): Drift[] {
  const switchedOff = overridden.map(({ entry }) => entry).filter(({ at }) => at === sandboxKey);
  const keys = [...owned, ...locked, ...switchedOff].flatMap((entry) =>
    entry.kind === 'key' && entry.file === file ? entry : [],
  );
  return uniqueBy(keys, identityOf).flatMap((entry): Drift[] => {
    const [now, next] = [text, texts.get(file) ?? ''].map((each) => valueAt({ path: file, text: each }, entry.at));
    const [name, wanted] = [`"${entry.at}"`, JSON.stringify(entry.value)];
    if (now === undefined)
      return next === undefined ? [] : [{ kind: 'missing', file, message: `${name}: ${wanted} is missing` }];
    if (next === undefined) return [{ kind: 'stale', file, message: `${name} is no longer called for` }];
    if (now === entry.value) return [];
    const advice = now === next ? '. Put it back yourself: init keeps a value that a person changed' : '';
    return [{ kind: 'changed', file, message: `${name} is ${JSON.stringify(now)}, and should be ${wanted}${advice}` }];
  });
}

/** `agents` are all that perms knows. */
interface CurrentState {
  readonly snapshot: Snapshot;
  readonly context: Context;
  readonly lock: Lock;
  readonly agents: readonly Agent[];
  readonly isLocal: boolean;
}

/** Whether the agent would decide any call differently with the merged files. */
async function changesVerdicts(
  agent: Agent,
  file: string,
  { snapshot, context: atRoot, isLocal }: CurrentState,
  { texts }: Merged,
): Promise<boolean> {
  const context = startedIn(atRoot, startFolderOf(agent.manifest, file) ?? '');
  const levels = [isLocal ? 'local' : 'project'] as const;
  const now = await agent.read(snapshot, context, levels);
  const next = await agent.read(withChanges(snapshot, texts), context, levels);
  return !isSame(agent.compare(now, next, context));
}

async function fileDrift(present: CurrentState, file: string, merged: Merged): Promise<Drift[]> {
  const { entries } = present.lock;
  const agent = agentOfFile(present.agents, file);
  const [now, next] = [await present.snapshot.read(file), merged.texts.get(file)];
  if (now === undefined) return next === undefined ? [] : [{ kind: 'missing', file, message: 'the file is missing' }];
  const keys = keyDrift(file, now, entries, merged, agent?.manifest.sandboxKey);
  if (withoutFormat(file, now) === withoutFormat(file, next ?? '')) return keys;
  const named = [...ruleDrift(file, entries, merged), ...keys];
  if (named.length > 0) return named;
  if (!file.endsWith('.json')) return [{ kind: 'changed', file, message: 'the generated text is out of date' }];
  // The same rules in another order, which only sometimes matters.
  return !agent || (await changesVerdicts(agent, file, present, merged))
    ? [{ kind: 'changed', file, message: 'the order of the rules changes what they do' }]
    : [];
}

export async function driftOf(present: CurrentState, merged: readonly Merged[]): Promise<Drift[]> {
  const files = merged.flatMap((each) => [...each.texts.keys()].map((file) => fileDrift(present, file, each)));
  return (await Promise.all(files)).flat();
}
