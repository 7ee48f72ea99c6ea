// The commands that Codex's settings make it run with no prompt: hooks and MCP servers. A hook also needs each person's trust.
import { createHash } from 'node:crypto';
import type { Context, Hook } from '../../../model/agent.ts';
import { isOwnCommand } from '../../../model/hook.ts';
import type { SourceFile } from '../../../model/settings.ts';
import { isRecord } from '../../../util/collections.ts';
import { jsonValue, nodeAt, parseJson, rangeOf } from '../../../util/json-tree.ts';
import { isAbsolute } from '../../../util/paths.ts';
import type { Range } from '../../../util/source-file.ts';
import { canonical } from '../../shared/setting-changes.ts';
import type { CodexSettings } from './index.ts';
import { settingAt } from './profile.ts';
import { entriesOf, valueAt } from './table.ts';

type Keys = readonly (string | number)[];

function itemsOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

/** hooks.json and config.toml have the same shape under `hooks`. */
function hooksIn(file: SourceFile, value: unknown, rangeAt: (keys: Keys) => Range | undefined): Hook[] {
  const hookAt = (event: string, keys: Keys, [program, ...rest]: readonly unknown[]): Hook[] => {
    const range = rangeAt(keys);
    return typeof program === 'string' && range ? [{ file, range, event, command: [program, ...rest].join(' ') }] : [];
  };
  const events = entriesOf(valueAt(value, ['hooks'])).flatMap(([name, groups]) =>
    itemsOf(groups).flatMap((group, groupIndex) => {
      const matcher = valueAt(group, ['matcher']);
      const event = matcher ? `${name}(${matcher})` : name;
      return itemsOf(valueAt(group, ['hooks'])).flatMap((hook, index) => {
        const key = ['command', 'tool'].find((each) => valueAt(hook, [each])) ?? 'type';
        const terms = canonical({ ...(hook as object), command: '', statusMessage: '' });
        const found = hookAt(event, ['hooks', name, groupIndex, 'hooks', index, key], [valueAt(hook, [key])]);
        return found.map((each) => ({ ...each, terms }));
      });
    }),
  );
  const servers = entriesOf(valueAt(value, ['mcp_servers'])).flatMap(([name, server]) => {
    if (valueAt(server, ['enabled']) === false) return [];
    const words = [valueAt(server, ['command']), ...itemsOf(valueAt(server, ['args']))];
    return hookAt(`mcp_servers.${name}`, ['mcp_servers', name, 'command'], words);
  });
  return [...events, ...servers];
}

export function hooks({ layers, hookFiles }: CodexSettings): Hook[] {
  const areOff = settingAt(layers, ['features', 'hooks'])?.value === false;
  const all = [
    ...layers.flatMap((file) => hooksIn(file, file.value, (keys) => file.placeOf(keys.map(String))?.value)),
    ...hookFiles.flatMap((file) => {
      const { tree } = parseJson(file, 'json');
      const events = nodeAt(tree, ['hooks']);
      return hooksIn(file, { hooks: events && jsonValue(events) }, (keys) => {
        const node = nodeAt(tree, keys);
        return node && rangeOf(node);
      });
    }),
  ];
  return areOff ? all.filter(({ event }) => event.startsWith('mcp_servers.')) : all;
}

export interface HookTrust {
  /** Under `hooks.state` in the user's config. */
  readonly key: string;
  readonly hash: string;
}

/** How Codex identifies each hook in a `hooks` table of the file at this absolute path. */
export function identitiesOf(path: string, table: unknown): (HookTrust & { command: unknown })[] {
  return entriesOf(table).flatMap(([name, groups]) =>
    itemsOf(groups).flatMap((group, groupIndex) =>
      itemsOf(valueAt(group, ['hooks'])).map((hook, index) => {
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
