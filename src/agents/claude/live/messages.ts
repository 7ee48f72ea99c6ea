// Anthropic's Messages API, as far as a scripted model needs it.
import type { Agenda } from '../../live/agenda.ts';
import type { ModelEvent } from '../../live/model.ts';
import type { ToolUse } from './probes.ts';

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
