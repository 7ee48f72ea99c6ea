// Names each way in which the agents' files differ from what `init` would write.
import { AGENTS } from '../../agents/index.ts';
import { isSame } from '../../model/comparison.ts';
import { agentOfFile, type Entry, identityOf, type RuleEntry, verdictOf } from '../../model/entry.ts';
import { squeezed } from '../../project/blocks.ts';
import type { Merged } from '../../project/merge.ts';
import { withChanges } from '../../repo/overlay.ts';
import { uniqueBy } from '../../util/collections.ts';
import { nodeAt, parseJson } from '../../util/json-tree.ts';
import type { Request } from './request.ts';

export const SANDBOX_SWITCH = 'sandbox.enabled';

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
  const drift = (kind: Drift['kind'], entry: RuleEntry, fate: string): Drift => {
    const place = entry.verdict ?? (entry.at.startsWith('permissions.') ? verdictOf(entry) : entry.at);
    return { kind, file, rule: entry.text, message: `${place} ${entry.text.replace(/\s*\n\s*/g, ' ')} ${fate}` };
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
function keyDrift(file: string, text: string, locked: readonly Entry[], { owned, overridden, texts }: Merged): Drift[] {
  const switchedOff = overridden.map(({ entry }) => entry).filter(({ at }) => at === SANDBOX_SWITCH);
  const keys = [...owned, ...locked, ...switchedOff].flatMap((entry) =>
    entry.kind === 'key' && entry.file === file ? entry : [],
  );
  return uniqueBy(keys, identityOf).flatMap((entry): Drift[] => {
    const [now, next] = [text, texts.get(file) ?? ''].map(
      (each): unknown => nodeAt(parseJson({ path: file, text: each }, 'jsonc').tree, entry.at.split('.'))?.value,
    );
    const [name, wanted] = [`"${entry.at}"`, JSON.stringify(entry.value)];
    if (now === undefined)
      return next === undefined ? [] : [{ kind: 'missing', file, message: `${name}: ${wanted} is missing` }];
    if (next === undefined) return [{ kind: 'stale', file, message: `${name} is no longer called for` }];
    if (now === entry.value) return [];
    const advice = now === next ? '. Put it back yourself: init keeps a value that a person changed' : '';
    return [{ kind: 'changed', file, message: `${name} is ${JSON.stringify(now)}, and should be ${wanted}${advice}` }];
  });
}

/** With the same rules in both, a JSON file differs in their order, which only sometimes matters. */
async function orderMatters({ workspace, store }: Request, file: string, { texts }: Merged): Promise<boolean> {
  const { snapshot, context } = workspace;
  const agent = AGENTS.find(({ id }) => id === agentOfFile(file));
  if (!agent) return true;
  const scopes = [store.isLocal ? 'local' : 'project'] as const;
  const now = await agent.read(snapshot, context, scopes);
  const next = await agent.read(withChanges(snapshot, texts), context, scopes);
  return !isSame(agent.compare(now, next, context));
}

async function fileDrift(request: Request, file: string, merged: Merged): Promise<Drift[]> {
  const { entries } = request.lock;
  const [now, next] = [await request.workspace.snapshot.read(file), merged.texts.get(file)];
  if (now === undefined) return next === undefined ? [] : [{ kind: 'missing', file, message: 'the file is missing' }];
  const keys = keyDrift(file, now, entries, merged);
  if (squeezed(now) === squeezed(next ?? '')) return keys;
  const named = [...ruleDrift(file, entries, merged), ...keys];
  if (named.length > 0) return named;
  if (!file.endsWith('.json')) return [{ kind: 'changed', file, message: 'the generated text is out of date' }];
  return (await orderMatters(request, file, merged))
    ? [{ kind: 'changed', file, message: 'the order of the rules changes what they do' }]
    : [];
}

export async function driftOf(request: Request, merged: readonly Merged[]): Promise<Drift[]> {
  const files = merged.flatMap((each) => [...each.texts.keys()].map((file) => fileDrift(request, file, each)));
  return (await Promise.all(files)).flat();
}
