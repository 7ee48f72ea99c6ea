// The hooks and servers that plugins in the repository bring: those under `.claude/`, and those of a local marketplace.

import { textOrEmpty } from '../../../facts/file-kind.ts';
import type { Hook } from '../../../model/agent.ts';
import type { Session } from '../../../model/session.ts';
import { realInside, type Snapshot } from '../../../model/snapshot.ts';
import { filesIn, sortedUnique } from '../../../repo/listing.ts';
import { itemsOf, type JsonNode, nodeAt, parseJson, propertiesOf, rangeOf } from '../../../util/json-tree.ts';
import { refuseLargeSettings } from '../../../util/limits.ts';
import { joinPath } from '../../../util/paths.ts';
import type { SourceFile } from '../../../util/source-file.ts';
import { eventHooks } from '../settings/hooks.ts';
import { type ClaudeSettings, loadedFiles } from '../settings/index.ts';

const PLUGIN_FILE = /^(.+)\/(?:hooks\/hooks\.json|\.mcp\.json|\.claude-plugin\/plugin\.json)$/;

/** A server is a command that runs unasked, as a hook is. */
export function serverHooks(file: SourceFile, tree: JsonNode | undefined): Hook[] {
  return propertiesOf(nodeAt(tree, ['mcpServers'])).flatMap(({ name, key, value }) => {
    const words = [nodeAt(value, ['command']) ?? nodeAt(value, ['url']), ...itemsOf(nodeAt(value, ['args']))];
    return {
      file,
      range: rangeOf(key),
      event: `mcpServers.${name}`,
      command: words.map((word) => word?.value).join(' '),
    };
  });
}

export async function pluginHooks({ settings, folder }: Session<ClaudeSettings>, snapshot: Snapshot): Promise<Hook[]> {
  const marketplaces = loadedFiles(settings)
    .flatMap(({ tree }) => propertiesOf(nodeAt(tree, ['extraKnownMarketplaces'])))
    .filter(({ value }) => nodeAt(value, ['source', 'source'])?.value === 'directory')
    .flatMap(
      ({ value }) => realInside(snapshot, joinPath(folder, String(nodeAt(value, ['source', 'path'])?.value))) ?? [],
    );
  const places = [joinPath(folder, '.claude/skills'), ...marketplaces];
  const found: Hook[] = [];
  for (const path of sortedUnique(places.flatMap((place) => filesIn(snapshot.files, place)))) {
    const plugin = path.endsWith('.json') && PLUGIN_FILE.exec(path)?.[1];
    if (!plugin) continue;
    const file = { path, text: await textOrEmpty(snapshot, path) };
    refuseLargeSettings(file);
    const { tree } = parseJson(file, 'jsonc');
    const root = `./${plugin.slice(folder ? folder.length + 1 : 0)}`;
    for (const hook of [...eventHooks(file, tree), ...serverHooks(file, tree)])
      found.push({ ...hook, command: hook.command.replace(/\$\{?CLAUDE_PLUGIN_ROOT\}?/g, () => root) });
  }
  return found;
}
