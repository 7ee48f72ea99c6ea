// Times `perms stats` on made-up logs of Claude Code, and reports its peak memory.
//   node bench/stats.js [MEGABYTES]
import { execFileSync, spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const BIN = fileURLToPath(new URL('../bin/perms.js', import.meta.url));
const CALLS_PER_RUN = 200;
const OUTPUT = 'a line of what a tool printed\n'.repeat(130);
const PEAK = 'data:text/javascript,process.on("exit",()=>console.error(process.resourceUsage().maxRSS))';

const home = mkdtempSync(join(tmpdir(), 'perms-bench-'));
const [root, logs] = [join(home, 'project'), join(home, 'logs')];
const env = { PATH: process.env.PATH, HOME: home, USERPROFILE: home };

/** No two calls are alike, so that no cache helps. */
function transcript(run) {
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

try {
  for (const folder of [root, logs]) mkdirSync(folder);
  execFileSync('git', ['init', '-q'], { cwd: root, env });
  mkdirSync(join(root, '.claude'));
  const permissions = { allow: ['Edit(/src/**)', 'Bash(make docs)'], deny: ['Bash(git push *)'] };
  writeFileSync(join(root, '.claude/settings.json'), JSON.stringify({ permissions }));
  for (let run = 0, bytes = 0; bytes < Number(process.argv[2] ?? 1024) * 2 ** 20; run++) {
    const text = transcript(run);
    writeFileSync(join(logs, `${run}.jsonl`), text);
    bytes += text.length;
  }
  const start = performance.now();
  const args = ['--import', PEAK, BIN, 'stats', '--replay', '--logs', logs, '--format', 'json'];
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { cwd: root, env, encoding: 'utf8' });
  if (status !== 0) throw new Error(stderr);
  const seconds = ((performance.now() - start) / 1000).toFixed(1);
  const peak = Math.round(Number(stderr.trim().split('\n').at(-1)) / 1024);
  console.log(`${JSON.parse(stdout).total.calls} calls: ${seconds} s, ${peak} MB at peak`);
} finally {
  rmSync(home, { recursive: true, force: true });
}
