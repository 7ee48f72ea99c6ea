// The settings as people wrote them, with all that was generated taken out.
import { withoutPrompts } from '../../model/agent.ts';
import type { Scope } from '../../model/settings.ts';
import type { Snapshot } from '../../model/snapshot.ts';
import type { Lock } from '../../project/lock.ts';
import { mergeEntries } from '../../project/merge.ts';
import { withChanges } from '../../repo/overlay.ts';
import type { Request } from './request.ts';

export async function withoutGenerated(snapshot: Snapshot, lock: Lock): Promise<Snapshot> {
  return withChanges(snapshot, (await mergeEntries(snapshot, lock, [], true)).texts);
}

/** Whether a rule that a person wrote asks about a command line, or denies it. */
export async function heldByPeople({ workspace, lock, agents, store }: Request): Promise<(line: string) => boolean> {
  const { snapshot, context } = workspace;
  const theirs = await withoutGenerated(snapshot, lock);
  const scopes: Scope[] = store.isLocal ? ['project', 'local'] : ['project'];
  const kept = await Promise.all(
    agents.map(async (agent) => ({ agent, settings: await agent.read(theirs, context, scopes) })),
  );
  const ruled = kept.filter(({ settings }) => settings.rules.length > 0);
  return (target) =>
    ruled.some(({ agent, settings }) => {
      const { rule } = agent.decide(settings, { kind: 'bash', target }, withoutPrompts(context));
      return rule !== undefined && rule.verdict !== 'allow';
    });
}
