// How Codex talks to a hook.
import type { Call } from '../../model/call.ts';
import type { HookDialect } from '../../model/hook.ts';
import { PermsError } from '../../util/errors.ts';
import { recordOf } from '../shared/log-fields.ts';

/**
 * Every file that a patch names, with both ends of a move. Codex trims a line before it looks for a header, so an
 * indented one counts too.
 */
export function patchCalls(patch: string): Call[] {
  const calls = patch.split('\n').flatMap((line): Call[] => {
    const [, action, path] =
      /^\*\*\* (Add File|Update File|Delete File|Move to):(.*)$/s.exec(line.replace(/^[\s\u0085]+/, '')) ?? [];
    if (path === undefined) return [];
    const kind = action === 'Add File' || action === 'Move to' ? 'write' : 'edit';
    // Whether blanks round a name are part of it depends on the header, so both readings are judged.
    const readings = new Set([path.replace(/^[\s\u0085]+|[\s\u0085]+$/g, ''), path.slice(1).trimEnd()]);
    return [...readings].map((target) => ({ kind, target }));
  });
  if (calls.length === 0 || calls.some(({ target }) => target === '' || target.includes('\0')))
    throw new PermsError('the patch names no file');
  return calls;
}

export const dialect: HookDialect = {
  events: [
    { name: 'UserPromptSubmit' },
    { name: 'PreToolUse' },
    { name: 'PermissionRequest' },
    { name: 'PostToolUse' },
    { name: 'Stop' },
  ],
  allowsAt: 'PermissionRequest',
  canStop: false,
  // Codex takes `ask` from a hook for a failure. It reports `approval_policy = "never"` as this mode.
  whoAsks: (mode) => (mode === 'bypassPermissions' ? 'nobody' : 'agent'),
  callsOf(tool, { command }) {
    if (tool !== 'Bash' && tool !== 'apply_patch') return [{ kind: 'tool', target: tool }];
    if (typeof command !== 'string') throw new PermsError(`${tool} has no usable command`);
    return tool === 'Bash' ? [{ kind: 'bash', target: command }] : patchCalls(command);
  },
  tokensIn({ payload }) {
    const { total_tokens: tokens } = recordOf(recordOf(recordOf(payload).info).total_token_usage);
    return typeof tokens === 'number' ? { id: 'total', tokens } : undefined;
  },
};
