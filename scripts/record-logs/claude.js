// Drives a real Claude Code through scripted runs, each in a throwaway home, and keeps its logs with their truth.
//   node scripts/record-logs/claude.js BINARY [RUN…]
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { inTerminal, overPipes } from './claude-people.js';
import { FILES, RUNS } from './claude-runs.js';

const [given, ...names] = process.argv.slice(2);
if (!given || names.some((name) => !Object.hasOwn(RUNS, name))) {
  console.error(`usage: node scripts/record-logs/claude.js BINARY [${Object.keys(RUNS).join('|')}]…`);
  process.exit(2);
}
const binary = resolve(given);
const PROJECT = fileURLToPath(new URL('../..', import.meta.url));
const KEY = 'placeholder';
/** What stands for the throwaway home in the kept logs. */
const HOME = '/home/user';
const contents = `export { withModel } from './live/model.ts'; export { reply } from './claude/live/messages.ts';`;
const stdin = { contents, resolveDir: join(PROJECT, 'src/agents') };
const { outputFiles } = await build({ stdin, bundle: true, format: 'esm', platform: 'node', write: false });
const { withModel, reply } = await import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`);

function put(path, text) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

/** What the model says, one call at a time, and the truth as it unfolds. */
class Script {
  truth = [];
  wrong = [];
  #turns = [];
  #served = 0;

  #mark(turn) {
    return `CANARY-prompt-${this.#turns.push({ ...turn, calls: [...turn.calls] }) - 1}`;
  }

  #tell(event) {
    this.truth.push({ ...event, branch: this.branch });
  }

  begin(turn) {
    if (!turn.kind) return turn.text;
    this.#tell({ kind: turn.kind });
    if (turn.interrupt) this.#tell({ kind: 'interruption' });
    return [turn.text ?? [], this.#mark(turn)].flat().join(' ');
  }

  asked() {
    const { answer, target } = this.current;
    if (!answer) this.wrong.push(`asked about ${target}`);
    this.current.wasAsked = true;
    return answer ?? 'no';
  }

  next({ messages, tools }) {
    const said = JSON.stringify(messages.filter(({ role }) => role === 'user'));
    const turn = this.#turns[[...said.matchAll(/CANARY-prompt-(\d+)/g)].at(-1)?.[1]];
    if (turn?.interrupt === 'model') {
      this.interrupt();
      turn.interrupt = undefined;
      // The reply is held back until the interruption has arrived.
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1000);
    }
    const call = turn?.calls.shift();
    if (!call) return [];
    this.current = call;
    if (turn.interrupt === 'tool') setTimeout(this.interrupt, 2500);
    if (turn.meanwhile) {
      this.#tell({ kind: 'follow-up' });
      setTimeout(this.say, 1000, turn.meanwhile);
    }
    return [call, ...(call.along ?? [])].map((each) => this.#useOf(each, tools));
  }

  #useOf(call, tools) {
    const { file_path } = call.input;
    const input = { ...call.input, ...(file_path && { file_path: join(this.cwd, file_path) }) };
    let { name } = call;
    if (call.calls) {
      input.prompt = this.#mark(call);
      if (tools.some((tool) => tool.name === name)) input.run_in_background = false;
      else name = 'Task';
    }
    if (call.outcome)
      this.#tell({ kind: 'call', call: { [call.kind]: input.file_path ?? call.target }, outcome: call.outcome });
    return [`toolu_${this.run}_${this.#served++}`, { name, input }];
  }
}

async function play(run, home, script, model) {
  const root = join(home, 'project');
  const env = {
    ...model.proxyEnv,
    PATH: process.env.PATH,
    HOME: home,
    TMPDIR: join(home, 'tmp'),
    CLAUDE_CODE_TMPDIR: join(home, 'tmp'),
    SHELL: '/bin/bash',
    LANG: 'C.UTF-8',
    ANTHROPIC_BASE_URL: model.url,
    ANTHROPIC_API_KEY: KEY,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  };
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.com', ...args], { cwd: root, env });
  mkdirSync(env.TMPDIR);
  for (const [path, text] of Object.entries(FILES)) put(join(root, path), text);
  const [{ branch = 'main', worktree = '', hooks = {} }] = run;
  git('init', '-q', '-b', worktree ? 'main' : branch);
  git('add', '-A');
  git('commit', '-qm', 'start');
  if (worktree) git('worktree', 'add', '-q', '-b', branch, worktree);
  const cwd = join(root, worktree);
  Object.assign(script, { cwd, branch });
  const projects = Object.fromEntries([root, cwd].map((path) => [path, { hasTrustDialogAccepted: true }]));
  const state = { hasCompletedOnboarding: true, projects, customApiKeyResponses: { approved: [KEY], rejected: [] } };
  put(join(home, '.claude.json'), JSON.stringify(state));
  const entries = Object.entries(hooks).map(([event, command]) => [event, [{ hooks: [{ type: 'command', command }] }]]);
  put(join(home, '.claude/settings.json'), JSON.stringify({ hooks: Object.fromEntries(entries) }));
  let session;
  for (const start of run) {
    const args = [
      '--permission-mode',
      start.mode ?? 'default',
      ...(session ? ['--resume', session] : []),
      ...(start.args ?? []),
    ];
    const person = start.isTerminal ? inTerminal : overPipes;
    session = await person({ ...start, binary, args, options: { cwd, env } }, script);
  }
}

/** The agent's own prose (system prompts, tool descriptions, summaries) is cut, and every line keeps its shape. */
function stripped(line) {
  const record = JSON.parse(line, (_, value) =>
    typeof value === 'string' && value.length > 320 ? `${value.slice(0, 80)}…` : value,
  );
  if (record.type.startsWith('api-request')) return JSON.stringify({ type: record.type, sessionId: record.sessionId });
  if (record.attachment && record.attachment.type !== 'queued_command')
    record.attachment = { type: record.attachment.type };
  return JSON.stringify({
    ...record,
    rendered: undefined,
    message: record.message && { ...record.message, usage: undefined },
  });
}

/** Of the lines that only keep the agent's own books, the first of each type is enough. */
function thinned(text) {
  const types = new Set();
  return text.split('\n').filter((line) => {
    if (line === '') return false;
    const { type, message, attachment } = JSON.parse(line);
    return message || attachment?.type === 'queued_command' || (!types.has(type) && types.add(type));
  });
}

function keep(name, home, truth) {
  const slug = (path) => path.replace(/[^a-zA-Z0-9]/g, '-');
  const moved = (text) => text.replaceAll(home, HOME).replaceAll(slug(home), slug(HOME));
  const logs = join(home, '.claude/projects');
  const files = readdirSync(logs, { recursive: true }).filter((file) => file.endsWith('.jsonl'));
  const texts = files.map((file) => moved(readFileSync(join(logs, file), 'utf8')));
  const [, version] = /"version":"([\d.]+)"/.exec(texts.join(''));
  const folder = join(PROJECT, 'fixtures/logs/claude', version, name);
  rmSync(folder, { recursive: true, force: true });
  for (const [index, file] of files.entries())
    put(join(folder, moved(file)), `${thinned(texts[index]).map(stripped).join('\n')}\n`);
  put(join(folder, 'truth.json'), `[\n${truth.map((event) => `  ${moved(JSON.stringify(event))}`).join(',\n')}\n]\n`);
}

const callsOf = ({ calls = [] }) => calls.flatMap((call) => [call, ...callsOf(call)]);

for (const name of names.length > 0 ? names : Object.keys(RUNS)) {
  const home = realpathSync(mkdtempSync(join(tmpdir(), 'perms-logs-')));
  const script = Object.assign(new Script(), { run: name });
  try {
    await withModel(
      {
        endpoint: '/v1/messages',
        tools: new Map(),
        reply: (request) => reply(request, { next: () => script.next(request) }),
      },
      (model) => play(RUNS[name], home, script, model),
    );
    for (const call of RUNS[name].flatMap(({ turns }) => turns.flatMap(callsOf)))
      if (call.answer && !call.wasAsked) script.wrong.push(`did not ask about ${call.target}`);
    if (script.wrong.length > 0) throw new Error(script.wrong.join('; '));
    keep(name, home, script.truth);
    console.log(`${name}: ${script.truth.length} events`);
  } catch (error) {
    console.error(`${name}: not kept: ${error.message}`);
    process.exitCode = 1;
  } finally {
    rmSync(home, { recursive: true, force: true, maxRetries: 3 });
  }
}
