import { randomUUID } from 'node:crypto';

const DECISIONS = {
  allowed: { decision: 'accept', source: 'config' },
  denied: { decision: 'reject', source: 'config' },
  approved: { decision: 'accept', source: 'user_temporary' },
  refused: { decision: 'reject', source: 'user_reject' },
  ran: undefined,
};

export const bash = (outcome, command) => ({ outcome, name: 'Bash', input: { command } });
export const edit = (outcome, file_path) => ({
  outcome,
  name: 'Edit',
  input: { file_path, old_string: 'CANARY', new_string: 'CANARY' },
});
export const times = (amount, step) => Array(amount).fill(step);

/** One run of Claude Code, in the shape of the recordings. A step is a call, or a message after the first. */
export function transcript(cwd, steps = [], { day = '2026-03-04', branch = 'main', output = 'CANARY' } = {}) {
  const shared = { sessionId: randomUUID(), timestamp: `${day}T12:00:00.000Z`, cwd, gitBranch: branch };
  const line = (type, content, more = {}) =>
    `${JSON.stringify({ type, uuid: randomUUID(), ...shared, message: { role: type, content }, ...more })}\n`;
  return ['CANARY prompt', ...steps]
    .map((step) => {
      if (typeof step === 'string') return line('user', step);
      const { name, input, outcome, cwd: moved = cwd } = step;
      const id = randomUUID();
      const result = [{ type: 'tool_result', tool_use_id: id, content: output }];
      return (
        line('assistant', [{ type: 'tool_use', id, name, input }], { cwd: moved }) +
        line('user', result, { cwd: moved, permissionDecision: DECISIONS[outcome] })
      );
    })
    .join('');
}

/** Leaves a run where Claude Code would. */
export function logRun(repo, steps, { cwd = repo.root, ...options } = {}) {
  const file = `~/.claude/projects/${cwd.replace(/[^a-zA-Z0-9]/g, '-')}/${randomUUID()}.jsonl`;
  repo.write({ [file]: transcript(cwd, steps, options) });
  return file;
}
