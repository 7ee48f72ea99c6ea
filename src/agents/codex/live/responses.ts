// OpenAI's Responses API, as far as a scripted model needs it.
import type { Agenda } from '../../live/agenda.ts';
import type { ModelEvent } from '../../live/model.ts';
import type { ToolUse } from './probes.ts';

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
