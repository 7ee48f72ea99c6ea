// Two ways to run the built CLI. Most of a new process's time goes into compiling the same code again,
// so most runs share one thread, which keeps it compiled.
import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { MessageChannel, receiveMessageOnPort, SHARE_ENV, Worker } from 'node:worker_threads';

export const BIN = fileURLToPath(new URL('../../bin/perms.js', import.meta.url));
const LONGEST_RUN_MS = 120_000;

export function inNewProcess(args, options) {
  return spawnSync(process.execPath, [BIN, ...args], { ...options, encoding: 'utf8', maxBuffer: 2 ** 28 });
}

/** These commands only read files, write files and print. */
const THREAD_COMMAND = /^(init|lint|checks|explain|test|diff|report|stats|cap (approve|status|settle))( |$)/;
/** These end the process or handle signals. */
const PROCESS_ARGUMENT = /^(-h|help|--help|--version|--get-yargs-completions|--live)(=|$)/;

export function needsProcess(args, { env = {} }) {
  const isForNode = Object.keys(env).some((name) => /^(NODE_|TZ$|LANG$|LC_)/.test(name));
  return isForNode || !THREAD_COMMAND.test(args.join(' ')) || args.some((arg) => PROCESS_ARGUMENT.test(arg));
}

function startThread() {
  const { port1: port, port2 } = new MessageChannel();
  const done = new Int32Array(new SharedArrayBuffer(4));
  const options = { workerData: { port: port2, done }, transferList: [port2], env: SHARE_ENV, execArgv: [] };
  // The stack is no larger than that of a process, so that deep recursion fails here too.
  const resourceLimits = { stackSizeMb: 1 };
  const worker = new Worker(new URL('cli-thread.js', import.meta.url), { ...options, resourceLimits });
  worker.unref();
  return { worker, port, done };
}

let thread: ReturnType<typeof startThread> | undefined;

function replaceEnvironment(env) {
  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, Object.fromEntries(Object.entries(env).filter(([, value]) => value !== undefined)));
}

/** A thread shares the folder and the environment of this process, so both are changed while it runs. */
export function inThread(args, { cwd, env, input }) {
  thread ??= startThread();
  const { worker, port, done } = thread;
  const before = { cwd: process.cwd(), env: { ...process.env } };
  process.chdir(cwd);
  replaceEnvironment(env);
  try {
    Atomics.store(done, 0, 0);
    port.postMessage({ argv: [process.execPath, BIN, ...args.map(String)], input });
    Atomics.wait(done, 0, 0, LONGEST_RUN_MS);
    const result = receiveMessageOnPort(port)?.message ?? { crash: 'it gave no answer' };
    if (!result.crash) return result;
    worker.terminate();
    thread = undefined;
    throw new Error(`perms ${args.join(' ')}: ${result.crash}`);
  } finally {
    process.chdir(before.cwd);
    replaceEnvironment(before.env);
  }
}
