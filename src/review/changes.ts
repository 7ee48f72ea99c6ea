import { TEAM_SCOPES } from './judge.ts';
// What a change to the agents' settings lets them do, with one entry for each cause.

import { claude } from '../agents/claude/index.ts';
import { codex } from '../agents/codex/index.ts';
import { startFolders } from '../lint/project.ts';
import type { Agent } from '../model/agent.ts';
import type { Change } from '../model/api.d.ts';
import type { Settings } from '../model/settings.ts';
import { resolvePath } from '../util/paths.ts';
import { codeSpan } from '../util/words.ts';
import { claudeSettingChanges } from './changes/claude.ts';
import { codexSettingChanges } from './changes/codex.ts';
import { differencesOf } from './changes/differences.ts';
import { entriesFor } from './changes/entries.ts';
import type { Pair, SettingChange } from './changes/pair.ts';
import { EFFECTS, type Side } from './types.ts';

async function changesFor<Loaded extends Settings>(
  agent: Agent<Loaded>,
  settingChanges: (pair: Pair<Loaded>) => Promise<SettingChange[]>,
  base: Side,
  head: Side,
): Promise<Change[]> {
  const changes: Change[] = [];
  const folders = startFolders(head.snapshot, [...(head.changed ?? base.snapshot.files)], `.${agent.id}`);
  const keyOf = ({ effect, cause, summary }: Change): string => JSON.stringify([effect, cause ?? summary]);
  const told = new Set<string>();
  for (const folder of folders) {
    // One disk for both, so that a file that merely comes or goes changes no verdict.
    const context = { ...head.context, cwd: resolvePath(head.context.root, folder) };
    const [before, after] = await Promise.all([
      agent.read(base.snapshot, context, TEAM_SCOPES),
      agent.read(head.snapshot, context, TEAM_SCOPES),
    ]);
    const pair: Pair<Loaded> = { agent, base, head, folder, context, before, after };
    const entries = await entriesFor(pair, await differencesOf(pair), await settingChanges(pair));
    const lead = folder === '' ? '' : `Started in ${codeSpan(`${folder}/`)}: `;
    // Some of the root's files load in a subfolder too.
    for (const entry of entries) if (!told.has(keyOf(entry))) changes.push({ ...entry, summary: lead + entry.summary });
    for (const entry of entries) told.add(keyOf(entry));
  }
  return changes;
}

const KINDS: readonly Change['kind'][] = ['setting', 'files', 'command', 'tool', 'pattern'];

/** Widenings come first. Two sides that decide everything alike give nothing. */
export async function verdictChanges(base: Side, head: Side): Promise<Change[]> {
  return [
    ...(await changesFor(claude, claudeSettingChanges, base, head)),
    ...(await changesFor(codex, codexSettingChanges, base, head)),
  ].sort(
    (a, b) =>
      EFFECTS.indexOf(a.effect) - EFFECTS.indexOf(b.effect) ||
      KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind) ||
      (b.files?.length ?? 0) - (a.files?.length ?? 0),
  );
}
