// Codex runs a project's hook only once a person trusts it, and records that as a hash of the hook's definition.
import { createHash } from 'node:crypto';
import type { Context } from '../../../model/agent.ts';
import { isOwnCommand } from '../../../model/hook.ts';
import type { SourceFile } from '../../../model/settings.ts';
import { isRecord, listOf, valueAt } from '../../../util/collections.ts';
import { jsonValue, nodeAt, parseJson } from '../../../util/json-tree.ts';
import { isAbsolute } from '../../../util/paths.ts';
import { canonical } from '../../shared/setting-changes.ts';
import type { CodexSettings } from './index.ts';
import { settingAt } from './profile.ts';
import { entriesOf } from './table.ts';

export interface HookTrust {
  /** Under `hooks.state` in the user's config. */
  readonly key: string;
  readonly hash: string;
}

/** How Codex identifies each hook in a `hooks` table of the file at this absolute path. */
export function identitiesOf(path: string, table: unknown): (HookTrust & { command: unknown })[] {
  return entriesOf(table).flatMap(([name, groups]) =>
    listOf(groups).flatMap((group, groupIndex) =>
      listOf(valueAt(group, ['hooks'])).map((hook, index) => {
        const event = name.replace(/(?<=.)[A-Z]/g, '_$&').toLowerCase();
        const hooks = [{ async: false, timeout: 600, ...(isRecord(hook) && hook) }];
        const definition = canonical({ event_name: event, matcher: valueAt(group, ['matcher']), hooks });
        const hash = `sha256:${createHash('sha256').update(definition).digest('hex')}`;
        return { key: `${path}:${event}:${groupIndex}:${index}`, hash, command: valueAt(hook, ['command']) };
      }),
    ),
  );
}

/** The text by which a user's config trusts a hook. */
export function trustTable({ key, hash }: HookTrust): string {
  return `[hooks.state.${JSON.stringify(key)}]\ntrusted_hash = "${hash}"\n`;
}

/** Each of the project's hooks. `isListed` means that the user's config has an entry for its place. */
export function trustOfHooks(
  { layers, hookFiles }: CodexSettings,
  { root }: Context,
): (HookTrust & { isOwn: boolean; isListed: boolean; isTrusted: boolean })[] {
  const personal = layers.filter(({ scope }) => scope === 'user');
  const tables = [
    ...layers.map(({ path, value }) => ({ path, table: value.hooks })),
    ...hookFiles.map((file) => ({ path: file.path, table: hooksTableOf(file) })),
  ];
  return tables
    .filter(({ path }) => !isAbsolute(path))
    .flatMap(({ path, table }) => identitiesOf(`${root}/${path}`, table))
    .map(({ key, hash, command }) => {
      const state = settingAt(personal, ['hooks', 'state', key])?.value;
      const isTrusted = valueAt(state, ['trusted_hash']) === hash && valueAt(state, ['enabled']) !== false;
      return { key, hash, isTrusted, isListed: state !== undefined, isOwn: isOwnCommand('codex', String(command)) };
    });
}

function hooksTableOf(file: SourceFile): unknown {
  const events = nodeAt(parseJson(file, 'json').tree, ['hooks']);
  return events && jsonValue(events);
}
