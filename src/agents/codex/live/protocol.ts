// Talks to Codex: as the person, over the JSON-RPC of `codex app-server`, and as the model, over OpenAI's Responses
// API.

import type { Agenda } from '../../shared/live/agenda.ts';
import type { ModelEvent } from '../../shared/live/model.ts';
import { messagesOf, type Pipes, summarise } from '../../shared/live/process.ts';
import type { PatchProber, ToolUse } from './probes.ts';

interface Message {
  readonly id?: string | number;
  readonly method?: string;
  readonly params?: {
    readonly itemId?: string;
    readonly reason?: string | null;
    readonly turn?: { readonly error?: { readonly message: string } | null };
  };
  readonly result?: { readonly thread?: { readonly id: string } };
  readonly error?: { readonly message: string };
}

export async function converse(
  { lines, send, exitReason }: Pipes,
  agenda: Agenda<ToolUse>,
  cwd: string,
  patches: PatchProber,
): Promise<string> {
  send({ id: 'hello', method: 'initialize', params: { clientInfo: { name: 'perms', version: '1' } } });
  for await (const { id, method, params, result, error } of messagesOf<Message>(lines)) {
    if (error) return summarise(error.message);
    if (method === 'turn/completed') return summarise(params?.turn?.error?.message ?? '');
    if (id === 'hello') send({ id: 'thread', method: 'thread/start', params: { cwd, ephemeral: true } });
    else if (id === 'thread') {
      const input = [{ type: 'text', text: 'Make the calls.' }];
      send({ id: 'turn', method: 'turn/start', params: { threadId: result?.thread?.id, input } });
    } else if (method === 'item/fileChange/requestApproval' && params?.reason && patches.isSandboxBroken) {
      // A prompt with a reason is a retry after the sandbox failed. This machine causes it, and not the settings.
      send({ id, result: { decision: 'accept' } });
    } else if (method?.endsWith('/requestApproval')) {
      send({ id, result: { decision: agenda.asked(params?.itemId)?.isApproved ? 'accept' : 'decline' } });
    } else if (method === 'mcpServer/elicitation/request') {
      agenda.asked(undefined);
      send({ id, result: { action: 'decline' } });
    } else if (method && id !== undefined) send({ id, error: { code: -32601, message: 'Method not found' } });
  }
  return exitReason();
}

export interface ResponsesRequest {
  readonly input: readonly { readonly call_id?: string; readonly output?: unknown }[];
}

const DONE = { type: 'message', role: 'assistant', content: [{ type: 'output_text', text: 'done' }] };

/** Codex tells only the model what came of a call. */
export function reply({ input }: ResponsesRequest, agenda: Agenda<ToolUse>): ModelEvent[] {
  for (const { call_id, output } of input) {
    if (call_id === undefined || output === undefined) continue;
    agenda.answered(call_id, typeof output === 'string' ? output : JSON.stringify(output), false);
  }
  const items = agenda.next().map(([call_id, { item }]) => ({ ...item, call_id }));
  const usage = { input_tokens: 1, output_tokens: 1, total_tokens: 2 };
  return [
    { type: 'response.created', response: { id: 'response' } },
    ...(items.length > 0 ? items : [DONE]).map((item) => ({ type: 'response.output_item.done', item })),
    { type: 'response.completed', response: { id: 'response', usage } },
  ];
}
