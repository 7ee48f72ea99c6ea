// Claude Code's side of a run, over its stream-json protocol.

import { type Agenda, NotStarted } from '../../shared/live/agenda.ts';
import type { ModelEvent } from '../../shared/live/model.ts';
import { gist, messagesOf, type Pipes } from '../../shared/live/process.ts';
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

async function untilEnd({ lines, send, lastWords }: Pipes, agenda: Agenda<ToolUse>): Promise<string> {
  send({ type: 'user', message: { role: 'user', content: 'Make the calls.' } });
  for await (const { type, request, request_id, message, result, errors } of messagesOf<Event>(lines)) {
    if (type === 'result') return gist(result ?? errors?.join(' ') ?? '');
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
  return lastWords();
}

/** Returns why the conversation ended. */
export async function converse(pipes: Pipes, agenda: Agenda<ToolUse>): Promise<string> {
  const ending = await untilEnd(pipes, agenda);
  if (!agenda.hasBegun) throw new NotStarted(`Claude Code did not start: ${ending}`);
  return ending;
}
// Anthropic's Messages API, as far as a scripted model needs it.

export interface MessagesRequest {
  readonly model: string;
  readonly tools?: readonly { readonly name: string }[];
}

let replies = 0;

/** A request with no tools is the agent's own, for a title or a classifier. */
export function reply({ model, tools = [] }: MessagesRequest, agenda: Agenda<ToolUse>): ModelEvent[] {
  const uses = tools.length > 1 ? agenda.next() : [];
  const blocks = uses.map(([id, { name, input }]): [object, object] => [
    { type: 'tool_use', id, name, input: {} },
    { type: 'input_json_delta', partial_json: JSON.stringify(input) },
  ]);
  if (uses.length === 0)
    blocks.push([
      { type: 'text', text: '' },
      { type: 'text_delta', text: 'done' },
    ]);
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
