// How Claude Code talks to a hook.
import type { CallKind } from '../../model/call.ts';
import type { HookDialect } from '../../model/hook.ts';
import { isRecord, listOf, sumOf } from '../../util/collections.ts';
import { PermsError } from '../../util/errors.ts';
import { recordOf } from '../shared/log-fields.ts';
import { outcomeOf } from './log/records.ts';

/** A tool's kind of call, and the field of its input that has the target. */
const TARGETS: ReadonlyMap<string, readonly [CallKind, string]> = new Map([
  ['Bash', ['bash', 'command']],
  ['Monitor', ['bash', 'command']],
  ['Edit', ['edit', 'file_path']],
  ['MultiEdit', ['edit', 'file_path']],
  ['NotebookEdit', ['edit', 'notebook_path']],
  ['Write', ['write', 'file_path']],
  ['Read', ['read', 'file_path']],
]);

const USAGE = ['input_tokens', 'cache_creation_input_tokens', 'cache_read_input_tokens', 'output_tokens'];

export const dialect: HookDialect = {
  events: [
    { name: 'UserPromptSubmit' },
    { name: 'PreToolUse' },
    { name: 'PostToolUse', matcher: 'Edit|Write|NotebookEdit|Bash' },
    { name: 'PostToolBatch' },
    { name: 'Stop' },
  ],
  projectVariable: 'CLAUDE_PROJECT_DIR',
  allowsAt: 'PreToolUse',
  canStop: true,
  // A hook's `ask` would prompt even in the mode that promises no prompts.
  whoAsks: (mode) => (mode === 'dontAsk' ? 'nobody' : 'hook'),
  callsOf(tool, input) {
    const [kind, field] = TARGETS.get(tool) ?? [];
    const target = field && input[field];
    // Monitor can also watch a socket.
    if (!kind || (tool === 'Monitor' && target === undefined)) return [{ kind: 'tool', target: tool }];
    if (typeof target !== 'string' || (kind !== 'bash' && (target === '' || target.includes('\0'))))
      throw new PermsError(`${tool} has no usable ${field}`);
    return [{ kind, target }];
  },
  refusedIn: ({ tool_calls: uses }) =>
    listOf(uses)
      .filter(isRecord)
      .filter(({ tool_response: content }) =>
        ['denied', 'unanswered', 'refused'].includes(outcomeOf({}, { is_error: true, content }) ?? ''),
      ),
  tokensIn({ message }) {
    const { id, usage } = recordOf(message);
    return isRecord(usage) ? { id: String(id), tokens: sumOf(USAGE, (key) => Number(usage[key]) || 0) } : undefined;
  },
  subagentFolder: (transcript) => transcript.replace(/\.jsonl$/, '/subagents'),
};
