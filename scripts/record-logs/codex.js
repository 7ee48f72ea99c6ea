// Drives a real Codex through scripted runs, and keeps its logs with their truth in fixtures/logs/codex/VERSION.
//   node scripts/record-logs/codex.js BINARY
import { execFile, execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { buildSync } from 'esbuild';
import { RULES, RUNS } from './codex-runs.js';

if (!process.argv[2]) {
  console.error('usage: node scripts/record-logs/codex.js BINARY');
  process.exit(2);
}
const project = fileURLToPath(new URL('../..', import.meta.url));
const folder = realpathSync(mkdtempSync(join(tmpdir(), 'perms-logs-')));
process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
const [home, root, worktree] = ['home', 'shop', 'shop-epic'].map((name) => join(folder, name));
const liveRun = (cwd) => ({
  agent: { id: 'codex', title: 'Codex' },
  binary: resolve(process.argv[2]),
  stage: { folder, home, cwd },
});

const contents = ['model', 'process'].map((name) => `export * from './src/agents/shared/live/${name}.ts';`).join('');
const outfile = join(folder, 'live.mjs');
buildSync({ stdin: { contents, resolveDir: project }, bundle: true, platform: 'node', format: 'esm', outfile });
const { messagesOf, versionOf, withAgent, withModel } = await import(outfile);

function put(path, text) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

function git(...args) {
  const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.com'];
  execFileSync('git', [...identity, ...args], { cwd: root, env: { PATH: process.env.PATH, HOME: home } });
}

for (const name of ['src/a.js', 'src/b.js', 'src/c.js', 'AGENTS.md']) put(join(root, name), 'old\n');
put(join(folder, 'outside/keep'), '');
git('init', '-qb', 'main');
git('add', '.');
git('commit', '-qm', 'Start');
git('worktree', 'add', '-qb', 'epic', worktree);
put(join(worktree, '.codex/rules/project.rules'), 'prefix_rule(pattern = ["touch", "listed"])\n');

const version = await versionOf(/^codex(?:-cli)? (\d\S*)/, liveRun(root));
/** Releases this old have other tools, and no forks or subagents. */
const isOld = Number(version.split('.')[1]) < 100;
const isCurrent = Number(version.split('.')[1]) >= 150;

function hunkOf(file) {
  const [verb, path, to] = file.split(' ');
  if (verb === 'Add') return `*** Add File: ${path}\n+CANARY content\n`;
  if (verb === 'Delete') return `*** Delete File: ${path}\n`;
  return `*** Update File: ${path}\n${to ? `*** Move to: ${to}\n` : ''}@@\n-old\n+CANARY content\n`;
}

const functionCall = (name, input) => ({ type: 'function_call', name, arguments: JSON.stringify(input) });

function itemOf({ cmd, files, tool, workdir, isEscalated, isScripted }) {
  if (tool) return { namespace: isCurrent ? 'mcp__db' : 'mcp__db__', ...functionCall(tool, {}) };
  if (files) {
    const input = `*** Begin Patch\n${files.map(hunkOf).join('')}*** End Patch\n`;
    return { type: 'custom_tool_call', name: 'apply_patch', input };
  }
  const justification = isEscalated && 'CANARY reason';
  if (isOld) {
    const more = isEscalated && { with_escalated_permissions: true, justification };
    return functionCall('shell', { command: ['bash', '-lc', cmd], workdir, timeout_ms: 30_000, ...more });
  }
  const more = isEscalated && { sandbox_permissions: 'require_escalated', justification };
  const call = functionCall('exec_command', { cmd, workdir, login: false, yield_time_ms: 30_000, ...more });
  return isScripted
    ? { type: 'custom_tool_call', name: 'exec', input: `await tools.exec_command(${call.arguments})` }
    : call;
}

/** The calls still to make, by the message that asks for them. */
const scripts = new Map();
const made = new Map();
let current;

function messageFor(calls) {
  const text = `CANARY message ${scripts.size}.`;
  scripts.set(text, [...calls]);
  return text;
}

function nextItem(input) {
  const asked = JSON.stringify(input.filter(({ role }) => role === 'user')).match(/CANARY message \d+\./g);
  const script = scripts.get(asked?.at(-1));
  const call = script?.shift();
  if (!call) return { type: 'message', role: 'assistant', content: [{ type: 'output_text', text: 'done' }] };
  const call_id = `call_${made.size}`;
  made.set(call_id, call);
  current = call;
  const namespace = isCurrent ? 'multi_agent_v1' : undefined;
  if (call.subagent) {
    script.unshift({ isWait: true });
    const message = messageFor(call.subagent);
    return { call_id, namespace, ...functionCall('spawn_agent', { message, fork_context: true }) };
  }
  if (!call.isWait) return { call_id, ...itemOf(call) };
  const targets = [JSON.parse(input.findLast(({ output }) => output).output).agent_id];
  return { call_id, namespace, ...functionCall('wait_agent', { targets, timeout_ms: 20_000 }) };
}

function reply({ input }) {
  const usage = { input_tokens: 1, output_tokens: 1, total_tokens: 2 };
  return [
    { type: 'response.created', response: { id: 'response' } },
    { type: 'response.output_item.done', item: nextItem(input) },
    { type: 'response.completed', response: { id: 'response', usage } },
  ];
}

function decisionFor({ method, params }) {
  const call = made.get(params.itemId ?? params.callId) ?? current;
  call.wasAsked = true;
  const answer = call.answer ?? 'decline';
  if (call.tool) return { action: answer, content: {} };
  if (answer === 'always')
    return {
      decision: { acceptWithExecpolicyAmendment: { execpolicy_amendment: params.proposedExecpolicyAmendment } },
    };
  if (!method.includes('/'))
    return {
      decision: { accept: 'approved', acceptForSession: 'approved_for_session', decline: 'denied', cancel: 'abort' }[
        answer
      ],
    };
  if (isOld && answer === 'acceptForSession') return { decision: 'accept', acceptSettings: { forSession: true } };
  return { decision: answer };
}

/** Plays the person, for as many turns as one start of the program takes. Returns the first thread. */
async function converse({ lines, send, exitReason }, turns, cwd, resumed) {
  const messages = messagesOf(lines);
  async function until(isAwaited) {
    for (;;) {
      const { value: message, done } = await messages.next();
      if (done || message.error) throw new Error(message?.error.message ?? (await exitReason()));
      if (/Approval$|elicitation\/request$/.test(message.method))
        send({ id: message.id, result: decisionFor(message) });
      if (isAwaited(message)) return message;
    }
  }
  async function request(method, params) {
    send({ id: method, method, params });
    return (await until(({ id }) => id === method)).result;
  }
  await request('initialize', { clientInfo: { name: 'perms', version: '1' } });
  const { thread } = await (resumed
    ? request('thread/resume', { threadId: resumed })
    : request('thread/start', { cwd }));
  let threadId = thread.id;
  const isEnd = ({ method, params }) =>
    isOld ? /task_complete|turn_aborted/.test(method) : method === 'turn/completed' && params.threadId === threadId;
  for (const { before, calls, isArchived } of turns) {
    if (before === 'fork') threadId = (await request('thread/fork', { threadId })).thread.id;
    if (before === 'compact') {
      await request('thread/compact/start', { threadId });
      await until(isEnd);
    }
    const { turn } = await request('turn/start', { threadId, input: [{ type: 'text', text: messageFor(calls) }] });
    if (calls.some((call) => call.isInterrupted)) {
      await until(({ params }) => params?.item?.type === 'commandExecution' && current.isInterrupted);
      send({ id: 'stop', method: 'turn/interrupt', params: { threadId, turnId: turn.id } });
    }
    await until(isEnd);
    if (isArchived) await request('thread/archive', { threadId });
  }
  // The log is written in the background.
  await new Promise((done) => setTimeout(done, 300));
  return thread.id;
}

async function play(turns, env) {
  const cwd = turns[0].inWorktree ? worktree : root;
  put(join(worktree, '.codex/config.toml'), turns[0].settings ?? '');
  rmSync(join(home, '.codex/rules'), { recursive: true, force: true });
  put(join(home, '.codex/rules/team.rules'), turns[0].rules ?? RULES);
  const start = (args, talk) => withAgent(liveRun(cwd), { args, env }, talk);
  if (turns[0].isHeadless) {
    const args = ['exec', '--json', messageFor(turns[0].calls)];
    const options = { cwd, env: { PATH: process.env.PATH, HOME: home, SHELL: '/bin/bash', ...env }, timeout: 60_000 };
    const { stdout } = await new Promise((done, fail) => {
      execFile(liveRun(cwd).binary, args, options, (error, stdout) =>
        error ? fail(error) : done({ stdout }),
      ).stdin.end();
    });
    return JSON.parse(stdout.split('\n')[0]).thread_id;
  }
  const pause = turns.findIndex(({ before }) => before === 'resume');
  let thread;
  for (const part of pause < 0 ? [turns] : [turns.slice(0, pause), turns.slice(pause)])
    thread = await start(['app-server'], (pipes) => converse(pipes, part, cwd, thread));
  return thread;
}

const configFor = ({ url, mcpUrl }) => `model = "${isOld ? 'gpt-5-codex' : 'gpt-5.5'}"
model_provider = "script"
approval_policy = "on-request"
sandbox_mode = "workspace-write"
sandbox_workspace_write = { exclude_slash_tmp = true, exclude_tmpdir_env_var = true }
model_providers.script = { name = "script", base_url = "${url}", wire_api = "responses" }
projects."${root}".trust_level = "trusted"
projects."${worktree}".trust_level = "trusted"
${isOld ? '' : `mcp_servers.db = { url = "${mcpUrl('db')}", required = true }`}
analytics.enabled = false
features = { apps = false, memories = false, plugins = false, remote_plugin = false, shell_snapshot = false }
`;

/** The older release knows no rules, so it runs what they would stop. */
const needsRules = ({ cmd }) => /^git (tag|push|gc|status --short)/.test(cmd ?? '');
const callsOf = (turns) => turns.flatMap(({ calls }) => calls).flatMap((call) => call.subagent ?? call);
const truth = {};
await withModel({ endpoint: '/responses', tools: new Map([['db', ['find', 'drop']]]), reply }, async (model) => {
  put(join(home, '.codex/config.toml'), configFor(model));
  for (const [name, all] of Object.entries(RUNS)) {
    if ((isOld && all[0].isNew) || (!isCurrent && ['harmless', 'profile', 'scripted'].includes(name))) continue;
    const turns = isOld
      ? all
          .filter(({ isNew }) => !isNew)
          .map((turn) => ({ ...turn, calls: turn.calls.filter((call) => !needsRules(call)) }))
      : all;
    const thread = await play(turns, model.proxyEnv);
    const calls = callsOf(turns);
    for (const call of calls) {
      if (Boolean(call.wasAsked) !== Boolean(call.answer)) {
        console.error(`${name}: the script is wrong about ${call.cmd ?? call.tool ?? call.files}`);
        process.exitCode = 1;
      }
    }
    truth[name] = {
      thread,
      followUps: turns.length - 1,
      interruptions: calls.filter((call) => call.isInterrupted).length,
      calls: calls.map(({ cmd, tool, files, truth }) => [cmd ?? tool ?? files.join(', '), truth]),
    };
  }
});

/** Long texts are Codex's own instructions and tool descriptions. Their start shows what they were. */
function shorten(key, value) {
  if (['base_instructions', 'instructions', 'tools'].includes(key)) return undefined;
  return typeof value === 'string' && value.length > 500 ? `${value.slice(0, 30)}…` : value;
}

const target = join(project, 'fixtures/logs/codex', version);
rmSync(target, { recursive: true, force: true });
for (const name of readdirSync(join(home, '.codex'), { recursive: true })) {
  if (!/^(archived_)?sessions\/.*\.jsonl$/.test(name)) continue;
  const lines = readFileSync(join(home, '.codex', name), 'utf8')
    .replaceAll(folder, '/ci')
    .replace(/\/[\w./-]*\/node_modules\//g, '/opt/')
    .trimEnd()
    .split('\n');
  put(join(target, name), lines.map((line) => `${JSON.stringify(JSON.parse(line), shorten)}\n`).join(''));
}
put(join(target, 'truth.json'), `${JSON.stringify(truth, undefined, 1)}\n`);
console.log(`Recorded ${Object.keys(truth).length} runs of Codex ${version}`);
