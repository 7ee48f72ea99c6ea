// Made-up logs of Claude Code.
import { randomUUID } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const CALLS_PER_RUN = 200;
const OUTPUT = 'a line of what a tool printed\n'.repeat(130);

/** No two calls are alike, so that no cache helps. */
function transcript(root, run) {
  const shared = { sessionId: randomUUID(), timestamp: new Date(1.77e12 + run * 3.6e6).toISOString(), cwd: root };
  const line = (type, block, more) =>
    `${JSON.stringify({ type, uuid: randomUUID(), ...shared, message: { content: [block] }, ...more })}\n`;
  return Array.from({ length: CALLS_PER_RUN }, (_, call) => {
    const id = `${run}-${call}`;
    const use =
      call % 2
        ? { name: 'Bash', input: { command: `git log -n 3 src/${id}.ts | head` } }
        : { name: 'Edit', input: { file_path: `${root}/src/${id}.ts` } };
    const permissionDecision = { decision: 'accept', source: call % 9 ? 'config' : 'user_temporary' };
    return (
      line('assistant', { type: 'tool_use', id, ...use }) +
      line('user', { type: 'tool_result', tool_use_id: id, content: OUTPUT }, { permissionDecision })
    );
  }).join('');
}

export function writeLogs(folder, root, megabytes) {
  mkdirSync(folder);
  for (let run = 0, bytes = 0; bytes < megabytes * 2 ** 20; run++) {
    const text = transcript(root, run);
    writeFileSync(join(folder, `${run}.jsonl`), text);
    bytes += text.length;
  }
}
