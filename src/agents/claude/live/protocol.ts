// Talks to Claude Code: as the person, over its stream-json protocol, and as the model, over Anthropic's Messages API.

import type { Agenda } from '../../shared/live/agenda.ts';
import type { ModelEvent } from '../../shared/live/model.ts';
import { messagesOf, type Pipes, summarise } from '../../shared/live/process.ts';
import type { ToolUse } from './probes.ts';

interface Block {
  readonly type: string;
  readonly tool_use_id: string;
  readonly content: unknown;
  readonly is_error?: boolean;
}

interface Event {
  readonly type: string;
  readonly request_id?: string;
  readonly request?: { readonly subtype: string; readonly tool_use_id: string; readonly input: object };
  readonly message?: { readonly content: string | readonly Block[] };
  readonly result?: string;
  readonly errors?: readonly string[];
}

export async function converse({ lines, send, exitReason }: Pipes, agenda: Agenda<ToolUse>): Promise<string> {
  send({ type: 'user', message: { role: 'user', content: 'Make the calls.' } });
  for await (const { type, request, request_id, message, result, errors } of messagesOf<Event>(lines)) {
    if (type === 'result') return summarise(result ?? errors?.join(' ') ?? '');
    if (request?.subtype === 'can_use_tool') {
      const response = agenda.asked(request.tool_use_id)?.isApproved
        ? { behavior: 'allow', updatedInput: request.input }
        : { behavior: 'deny', message: 'Not approved.' };
      send({ type: 'control_response', response: { subtype: 'success', request_id, response } });
    }
    const blocks = type === 'user' && typeof message?.content === 'object' ? message.content : [];
    for (const { tool_use_id, content, is_error = false } of blocks.filter((block) => block.type === 'tool_result'))
      agenda.answered(tool_use_id, typeof content === 'string' ? content : JSON.stringify(content), is_error);
  }
  return exitReason();
}

export interface MessagesRequest {
  readonly model: string;
  readonly tools?: readonly { readonly name: string }[];
}

let replies = 0;

/** A request with at most one tool is the agent's own, for a title or a classifier, and gets no calls. */
export function reply({ model, tools = [] }: MessagesRequest, agenda: Agenda<ToolUse>): ModelEvent[] {
  const uses = tools.length > 1 ? agenda.next() : [];
  const blocks = uses.map(([id, { name, input }]): [object, object] => [
    { type: 'tool_use', id, name, input: {} },
    { type: 'input_json_delta', partial_json: JSON.stringify(input) },
  ]);
  const text = { type: 'text', text: '' };
  if (uses.length === 0) blocks.push([text, { type: 'text_delta', text: 'done' }]);
  const usage = { input_tokens: 1, output_tokens: 1 };
  const message = { id: `msg_${replies++}`, type: 'message', role: 'assistant', model, content: [], usage };
  return [
    { type: 'message_start', message },
    ...blocks.flatMap(([content_block, delta], index) => [
      { type: 'content_block_start', index, content_block },
      { type: 'content_block_delta', index, delta },
      { type: 'content_block_stop', index },
    ]),
    { type: 'message_delta', delta: { stop_reason: uses.length > 0 ? 'tool_use' : 'end_turn' }, usage },
    { type: 'message_stop' },
  ];
}
