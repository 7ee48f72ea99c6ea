// Gates the MCP servers that can send or pay, recognised by words such as `stripe` in their names and commands.
import { MCP_SERVICES } from '../catalog/mcp-servers.ts';
import type { ToolEntry } from '../model/policy.ts';
import type { McpServer } from '../model/settings.ts';
import { isLooser } from '../model/verdict.ts';
import { type GateSettings, settingOf } from './commands/hazards.ts';

/** A server that is installed from GitHub is not therefore a GitHub server, so the host is ignored. */
const CODE_HOST = /^(?:git\+\w+:\/\/(?:git@)?|https?:\/\/|git@)?(?:www\.)?git(?:hub|lab)(?:\.com[/:](?!api\/)|:)/i;

/** Each word, and each two neighbours joined, so that `PayPal` and `google-workspace` count as one. */
function wordsIn(text: string): string[] {
  const parts = text
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .split(/[^a-z0-9]+/);
  return parts.flatMap((part, index) => [part, part + (parts[index + 1] ?? '')]);
}

function signsOf({ name, launch }: McpServer): Set<string> {
  const clues = launch.map((text) =>
    text
      .replace(CODE_HOST, '')
      // In `/home/ann/slack/mcp-db/run.js`, only `mcp-db` and `run.js` say anything about the server.
      .replace(/^(?:[/~$]|[a-z]:[\\/]).*/is, (path) =>
        path
          .split(/[\\/]/)
          .filter((step, index, steps) => index === steps.length - 1 || /mcp|server/i.test(step))
          .join(' '),
      ),
  );
  return new Set([name, ...clues].flatMap(wordsIn));
}

/** One gate for each server that can send or pay. One that can do both gets the stricter of the two. */
export function mcpGates(servers: readonly McpServer[], settings: GateSettings = {}): ToolEntry[] {
  return servers.flatMap((server) => {
    const signs = signsOf(server);
    let strictest: ToolEntry | undefined;
    for (const { category, does } of MCP_SERVICES.filter((service) => service.signs.some((sign) => signs.has(sign)))) {
      const verdict = settingOf({ category }, settings);
      if (verdict === 'off' || (strictest && !isLooser(strictest.verdict, verdict))) continue;
      const evidence = `an MCP server that ${does}`;
      strictest = { verdict, server: server.name, file: server.file, category, reason: { origin: 'gate', evidence } };
    }
    return strictest ?? [];
  });
}
