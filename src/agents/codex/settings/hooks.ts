// The commands that Codex's settings make it run with no prompt: hooks and MCP servers.

import type { Hook, HookSwitch } from '../../../model/agent.ts';
import type { SourceFile } from '../../../model/settings.ts';
import { listOf, valueAt } from '../../../util/collections.ts';
import { jsonValue, nodeAt, parseJson, rangeOf } from '../../../util/json-tree.ts';
import type { Range } from '../../../util/source-file.ts';
import { canonical } from '../../shared/setting-changes.ts';
import type { CodexSettings } from './index.ts';
import { settingAt } from './profile.ts';
import { entriesOf } from './table.ts';

type Keys = readonly (string | number)[];

/** hooks.json and config.toml have the same shape under `hooks`. */
function hooksIn(file: SourceFile, value: unknown, rangeAt: (keys: Keys) => Range | undefined): Hook[] {
  const hookAt = (event: string, keys: Keys, [program, ...rest]: readonly unknown[]): Hook[] => {
    const range = rangeAt(keys);
    return typeof program === 'string' && range ? [{ file, range, event, command: [program, ...rest].join(' ') }] : [];
  };
  const events = entriesOf(valueAt(value, ['hooks'])).flatMap(([name, groups]) =>
    listOf(groups).flatMap((group, groupIndex) => {
      const matcher = valueAt(group, ['matcher']);
      const event = matcher ? `${name}(${matcher})` : name;
      return listOf(valueAt(group, ['hooks'])).flatMap((hook, index) => {
        const key = ['command', 'tool'].find((each) => valueAt(hook, [each])) ?? 'type';
        const terms = canonical({ ...(hook as object), command: '', statusMessage: '' });
        const found = hookAt(event, ['hooks', name, groupIndex, 'hooks', index, key], [valueAt(hook, [key])]);
        return found.map((each) => ({ ...each, terms }));
      });
    }),
  );
  const servers = entriesOf(valueAt(value, ['mcp_servers'])).flatMap(([name, server]) => {
    if (valueAt(server, ['enabled']) === false) return [];
    const words = [valueAt(server, ['command']), ...listOf(valueAt(server, ['args']))];
    return hookAt(`mcp_servers.${name}`, ['mcp_servers', name, 'command'], words);
  });
  return [...events, ...servers];
}

export function hooksOffBy({ layers }: CodexSettings): HookSwitch | undefined {
  const setting = settingAt(layers, ['features', 'hooks']);
  return setting?.value === false ? { file: setting.file, range: setting.range, key: 'features.hooks' } : undefined;
}

export function hooks(settings: CodexSettings): Hook[] {
  const { layers, hookFiles } = settings;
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
  return hooksOffBy(settings) ? all.filter(({ event }) => event.startsWith('mcp_servers.')) : all;
}
