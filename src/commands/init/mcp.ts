import { MCP_FILE } from '../../agents/claude/settings/locations.ts';
import { codex } from '../../agents/codex/index.ts';
import { CONFIG_FILE } from '../../agents/codex/settings/locations.ts';
import { entriesOf } from '../../agents/codex/settings/table.ts';
import type { ToolEntry } from '../../model/policy.ts';
import { locationOf, type McpServer, mcpServerOf } from '../../model/settings.ts';
import { hasFile } from '../../repo/listing.ts';
import { jsonValue, nodeAt, parseJson, propertiesOf } from '../../util/json-tree.ts';
import { refuseLargeSettings } from '../../util/limits.ts';
import type { Request } from './request.ts';
import type { ServerSummary } from './types.ts';

async function claudeServers({ workspace: { snapshot }, store, warnings }: Request): Promise<McpServer[]> {
  // An ignored file is one person's, and the team's rules must be the same on every machine.
  const text = store.isLocal || hasFile(snapshot.files, MCP_FILE) ? await snapshot.read(MCP_FILE) : undefined;
  if (text === undefined) return [];
  const file = { path: MCP_FILE, text };
  refuseLargeSettings(file);
  const { tree, errors } = parseJson(file, 'jsonc');
  const [error] = errors;
  if (error)
    warnings.push(
      `${locationOf({ file, range: error.range })} has ${error.message}, so a server there may lack its gate. Mend it, and run \`perms init\` again.`,
    );
  return propertiesOf(nodeAt(tree, ['mcpServers'])).map(({ name, value }) =>
    mcpServerOf(MCP_FILE, name, errors.length > 0 ? undefined : jsonValue(value)),
  );
}

async function codexServers({ workspace: { snapshot, context } }: Request): Promise<McpServer[]> {
  const { layers } = await codex.read(snapshot, context, ['project']);
  return entriesOf(layers.find(({ path }) => path === CONFIG_FILE)?.value.mcp_servers).map(([name, definition]) =>
    mcpServerOf(CONFIG_FILE, name, definition),
  );
}

/** The MCP servers that the repository configures for the chosen agents. */
export async function configuredServers(request: Request): Promise<McpServer[]> {
  const readers = { claude: claudeServers, codex: codexServers };
  return (await Promise.all(request.agents.map(({ id }) => readers[id](request)))).flat();
}

export function serverSummaries(servers: readonly McpServer[], tools: readonly ToolEntry[]): ServerSummary[] {
  const gates = new Map(tools.map((tool) => [`${tool.file} ${tool.server}`, tool]));
  return servers.map(({ name, file }) => {
    const tool = gates.get(`${file} ${name}`);
    return { name, file, gate: tool?.verdict, category: tool?.category };
  });
}
