// A stand-in for an MCP server: it has the probed tools by name, and they do nothing.
import type { Call } from '../../model/call.ts';
import { groupBy } from '../../util/collections.ts';

/** The names of each server's tools. */
export type McpTools = ReadonlyMap<string, readonly string[]>;

export interface McpRequest {
  readonly id?: string | number;
  readonly method: string;
  readonly params?: { readonly protocolVersion?: string };
}

/** What every stand-in prints in place of doing the work. */
export const NOT_RUN = 'perms-stand-in-ran';
export const NOT_MCP = 'only the tools of MCP servers have a harmless stand-in';

export function parseMcpName(name: string): { server: string; tool: string } | undefined {
  const [, server, tool] = /^mcp__([\w-]+?)__([\w-]+)$/.exec(name) ?? [];
  return server && tool ? { server, tool } : undefined;
}

export function mcpToolsOf(calls: readonly Call[]): McpTools {
  const named = calls.flatMap(({ kind, target }) => (kind === 'tool' && parseMcpName(target)) || []);
  const byServer = groupBy(named, ({ server }) => server);
  return new Map([...byServer].map(([server, all]) => [server, [...new Set(all.map(({ tool }) => tool))]]));
}

/** Undefined for a notification. */
export function answerMcp({ id, method, params }: McpRequest, tools: readonly string[]): object | undefined {
  if (id === undefined) return undefined;
  const serverInfo = { name: 'perms', version: '1' };
  const result = new Map<string, object>([
    ['initialize', { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo }],
    ['tools/list', { tools: tools.map((name) => ({ name, description: name, inputSchema: { type: 'object' } })) }],
    ['tools/call', { content: [{ type: 'text', text: NOT_RUN }] }],
  ]).get(method);
  return { jsonrpc: '2.0', id, ...(result ? { result } : { error: { code: -32601, message: 'Method not found' } }) };
}
