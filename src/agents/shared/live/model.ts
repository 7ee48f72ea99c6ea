// The scripted model, a server on loopback. It is also the agent's proxy, which lets nothing out, and a stub for each
// MCP server that is probed.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import type { Call } from '../../../model/call.ts';
import { groupBy } from '../../../util/collections.ts';

export interface ModelEvent {
  readonly type: string;
  readonly [field: string]: unknown;
}

interface Script<Request> {
  /** The path that the agent posts to, below the model's address. */
  readonly endpoint: string;
  readonly tools: McpTools;
  reply(request: Request): ModelEvent[];
}

export interface Model {
  readonly url: string;
  /** The variables that send all other traffic to a dead end. */
  readonly proxyEnv: Readonly<Record<string, string>>;
  mcpUrl(server: string): string;
}

export async function withModel<Request, Result>(
  script: Script<Request>,
  use: (model: Model) => Promise<Result>,
): Promise<Result> {
  // Other users of the machine can reach the port, but cannot guess this.
  const base = `/${randomUUID()}`;
  let failure: unknown;
  async function serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const path = URL.parse(request.url ?? '', 'http://127.0.0.1')?.pathname ?? '';
    const server = path.startsWith(`${base}/mcp/`) && path.slice(`${base}/mcp/`.length);
    if (request.method !== 'POST') return void response.writeHead(server ? 405 : 404).end();
    if (server) {
      const answer = answerMcp((await json(request)) as McpRequest, script.tools.get(server) ?? []);
      response.writeHead(answer ? 200 : 202, { 'content-type': 'application/json' });
      return void response.end(answer && JSON.stringify(answer));
    }
    if (path !== `${base}${script.endpoint}`) return void response.writeHead(404).end();
    const events = script.reply((await json(request)) as Request);
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(''));
  }
  const listener = createServer((request, response) =>
    serve(request, response).catch((error: unknown) => {
      if (request.complete) failure ??= error;
      response.writeHead(400).end();
    }),
  );
  // With no handler for CONNECT, Node closes each tunnel that is asked for.
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  const origin = `http://127.0.0.1:${(listener.address() as AddressInfo).port}`;
  const proxies = ['HTTP_PROXY', 'HTTPS_PROXY', 'ALL_PROXY'].flatMap((name) => [name, name.toLowerCase()]);
  try {
    const result = await use({
      url: `${origin}${base}`,
      proxyEnv: { ...Object.fromEntries(proxies.map((name) => [name, origin])), NO_PROXY: '127.0.0.1' },
      mcpUrl: (server) => `${origin}${base}/mcp/${server}`,
    });
    if (failure) throw failure;
    return result;
  } finally {
    listener.close();
    listener.closeAllConnections();
  }
}

/** The names of each server's tools. */
export type McpTools = ReadonlyMap<string, readonly string[]>;

interface McpRequest {
  readonly id?: string | number;
  readonly method: string;
  readonly params?: { readonly protocolVersion?: string };
}

/** What the stub shell and the stub MCP tools print in place of doing the work. */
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
function answerMcp({ id, method, params }: McpRequest, tools: readonly string[]): object | undefined {
  if (id === undefined) return undefined;
  const serverInfo = { name: 'perms', version: '1' };
  const result = new Map<string, object>([
    ['initialize', { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo }],
    ['tools/list', { tools: tools.map((name) => ({ name, description: name, inputSchema: { type: 'object' } })) }],
    ['tools/call', { content: [{ type: 'text', text: NOT_RUN }] }],
  ]).get(method);
  return { jsonrpc: '2.0', id, ...(result ? { result } : { error: { code: -32601, message: 'Method not found' } }) };
}
