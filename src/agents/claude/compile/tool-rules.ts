import type { RuleEntry } from '../../../model/entry.ts';
import type { ToolEntry } from '../../../model/policy.ts';
import { MCP_FILE } from '../settings/locations.ts';

function ruleText(server: string): string {
  // As Claude Code spells a server in its tools' names.
  const name = server.replace(/[^\w-]/g, '_');
  // A bare rule ends the server's name at the first two underscores.
  return /__|^_|_$/.test(name) ? `mcp__${name}__*` : `mcp__${name}`;
}

export function toolRules(tools: readonly ToolEntry[], file: string): RuleEntry[] {
  return tools
    .filter((tool) => tool.file === MCP_FILE)
    .map(({ server, verdict, reason }) => ({
      kind: 'rule',
      file,
      at: `permissions.${verdict}`,
      text: ruleText(server),
      ...reason,
    }));
}
