// Copies of the settings that are safe to load in a live test: they keep what decides a verdict, and drop what could
// run a program, such as an MCP server's command.

import type { SourceFile } from '../../../model/settings.ts';
import { words } from '../../../patterns/names.ts';
import { isRecord } from '../../../util/collections.ts';
import type { Relocate } from '../../shared/live/stage.ts';
import { type ConfigFile, readConfigFile } from '../settings/file.ts';
import type { CodexSettings } from '../settings/index.ts';
import { entriesOf, type Table, tomlPairs } from '../settings/table.ts';

const TOP_KEYS = words('approval_policy default_permissions profile sandbox_mode');
const SERVER_KEYS = words('default_tools_approval_mode disabled_tools enabled enabled_tools tools');
/** Left out: the keys that name a proxy or a socket. */
const NETWORK_KEYS = words('domains enabled mode');
/** No host has this name. A server that is probed gets the stub's address when Codex starts. */
const NOWHERE = 'http://perms.invalid/';

/** Anything but a table stays as it is, for Codex to refuse. */
function mapTable(table: unknown, change: (key: string, value: unknown) => [string, unknown] | undefined): unknown {
  if (!isRecord(table)) return table;
  const pairs = entriesOf(table).map(([key, value]) => change(key, value));
  return Object.fromEntries(pairs.filter((pair) => pair !== undefined));
}

function pick(table: unknown, keys: readonly string[]): unknown {
  return mapTable(table, (key, value) => (keys.includes(key) ? [key, value] : undefined));
}

function keptOf(value: Table, relocate: Relocate): Table {
  // The disk's root, and a pattern that starts with a wildcard, cover the stage as they are.
  const moved = (path: string): string => (/^\/[^*]/.test(path) ? relocate(path) : path);
  const profile = (table: unknown): unknown =>
    mapTable(table, (key, part) => {
      if (key === 'filesystem' || key === 'workspace_roots')
        return [key, mapTable(part, (path, access) => [moved(path), access])];
      if (key === 'network') return [key, pick(part, NETWORK_KEYS)];
      return key === 'extends' ? [key, part] : undefined;
    });
  return {
    ...(pick(value, TOP_KEYS) as Table),
    permissions: mapTable(value.permissions, (name, table) => [name, profile(table)]),
    sandbox_workspace_write: mapTable(value.sandbox_workspace_write, (key, option) => [
      key,
      Array.isArray(option) ? option.map((path) => (typeof path === 'string' ? moved(path) : path)) : option,
    ]),
    mcp_servers: mapTable(value.mcp_servers, (name, server) => [
      name,
      isRecord(server) ? { ...(pick(server, SERVER_KEYS) as Table), url: NOWHERE } : false,
    ]),
  };
}

/** A file that does not load must not load as a copy either. If its fault was in a dropped key, a new one is added. */
function harmlessText({ path, scope, value, faults: [fault] }: ConfigFile, relocate: Relocate): string {
  if (fault?.kind === 'syntax') return '[the original is not valid TOML\n';
  const text = `${tomlPairs(keptOf(value, relocate)).join('\n')}\n`;
  const isFaultLost = fault && readConfigFile({ path, text }, scope).faults.length === 0;
  return isFaultLost ? `${text}allow_login_shell = "stands for a fault in another key"\n` : text;
}

export function harmlessFiles({ layers, ruleFiles }: CodexSettings, relocate: Relocate): SourceFile[] {
  return [
    ...layers.map((file) => ({ ...file, text: harmlessText(file, relocate) })),
    // Starlark can neither start a program nor touch a file.
    ...ruleFiles,
  ].flatMap(({ path, text, scope }) => (scope === 'managed' ? [] : [{ path, text }]));
}
