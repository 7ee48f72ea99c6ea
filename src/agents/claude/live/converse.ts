// Claude Code's side of a run, over its stream-json protocol.

import type { Agenda } from '../../live/agenda.ts';
import { NotStarted } from '../../live/answers.ts';
import { gist, messagesOf, type Pipes } from '../../live/process.ts';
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
