// Runs an agent's program with a clean environment, and makes sure that it and all that it started end afterwards.
import { spawn } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { delimiter } from 'node:path';
import { createInterface } from 'node:readline';
import type { LiveRun } from '../../../model/live.ts';
import { PermsError, systemErrorCode } from '../../../util/errors.ts';
import { isAbsolute } from '../../../util/paths.ts';

const SILENCE_SECONDS = 60;
const KEPT_ERROR_LENGTH = 4000;

export interface Launch {
  readonly args: readonly string[];
  readonly env?: Readonly<Record<string, string>>;
}

export interface Pipes {
  /** The lines of standard output. They end when the agent exits, or has been silent for too long. */
  readonly lines: AsyncIterable<string>;
  send(message: unknown): void;
  /** Why the lines ended. */
  exitReason(): Promise<string>;
}

/** Of the caller's environment only `PATH` gets through, since the agent's launcher may need `node`. */
function environment({ stage }: LiveRun, { env }: Launch): Record<string, string> {
  const tmp = `${stage.folder}/tmp`;
  mkdirSync(tmp, { recursive: true });
  const folders = (process.env.PATH ?? '').split(delimiter).filter(isAbsolute);
  return { PATH: folders.join(delimiter), HOME: stage.home, TMPDIR: tmp, SHELL: '/bin/bash', NO_COLOR: '1', ...env };
}

function notStarted({ agent, binary }: LiveRun, error: unknown): PermsError {
  const code = systemErrorCode(error);
  const cause = code === 'ENOENT' ? 'was not found' : `cannot be run (${code})`;
  return new PermsError(`${binary} ${cause}`, `install ${agent.title}, or name its program with --${agent.id}-bin`);
}

/** Runs the agent for as long as `talk` takes. However that ends, the agent's whole process group is gone after it. */
export async function withAgent<Result>(
  run: LiveRun,
  launch: Launch,
  talk: (pipes: Pipes) => Promise<Result>,
): Promise<Result> {
  if (process.platform === 'win32') throw new PermsError('a live test needs Linux or macOS', 'run it under WSL');
  run.signal?.throwIfAborted();
  const child = spawn(run.binary, launch.args, { cwd: run.stage.cwd, env: environment(run, launch), detached: true });
  await new Promise((resolve, reject) => {
    child.on('spawn', resolve).on('error', (error) => reject(notStarted(run, error)));
  });
  const closed = new Promise((resolve) => child.on('close', resolve));
  const reader = createInterface({ input: child.stdout });
  const incoming = reader[Symbol.asyncIterator]();
  let [errors, wasSilent, isKilled] = ['', false, false];
  function kill(): void {
    if (isKilled) return;
    isKilled = true;
    try {
      process.kill(-(child.pid as number), 'SIGKILL');
    } catch (error) {
      // macOS says EPERM of a group that has just ended.
      if (!['ESRCH', 'EPERM'].includes(systemErrorCode(error) ?? '')) throw error;
    }
  }
  function stop(): void {
    kill();
    // A process that left the group could keep the pipes open.
    reader.close();
    child.stdout.destroy();
    child.stderr.destroy();
  }
  const silence = setTimeout(() => {
    wasSilent = true;
    stop();
  }, SILENCE_SECONDS * 1000);
  reader.on('line', () => silence.refresh());
  child.on('exit', kill);
  child.stderr.on('data', (chunk) => (errors = `${errors}${chunk}`.slice(-KEPT_ERROR_LENGTH)));
  // An agent that ends early closes its input. `exitReason` reports why, so the write error is ignored.
  child.stdin.on('error', () => {});
  run.signal?.addEventListener('abort', stop);
  process.on('exit', kill);
  try {
    run.signal?.throwIfAborted();
    return await talk({
      lines: { [Symbol.asyncIterator]: () => incoming },
      send: (message) => void child.stdin.write(`${JSON.stringify(message)}\n`),
      async exitReason() {
        await closed;
        if (wasSilent) return `it was silent for ${SILENCE_SECONDS} seconds`;
        return summarise(errors) || `it ended with ${child.signalCode ?? `status ${child.exitCode}`}`;
      },
    });
  } finally {
    stop();
    await closed;
    clearTimeout(silence);
    process.off('exit', kill);
    run.signal?.removeEventListener('abort', stop);
    run.signal?.throwIfAborted();
  }
}

/** An agent's message as one short clause. */
export function summarise(text: string): string {
  const line = text.replace(/<\/?tool_use_error>/g, '').replace(/[\s\p{Cc}]+/gu, ' ');
  return line.trim().slice(0, 240).replace(/\.$/, '');
}

/** The lines that are JSON objects. A launcher may print others. */
export async function* messagesOf<Message>(lines: AsyncIterable<string>): AsyncGenerator<Message> {
  for await (const line of lines) if (line.startsWith('{"') && line.endsWith('}')) yield JSON.parse(line);
}

/** `pattern` captures the version in what `--version` prints. */
export function versionOf(pattern: RegExp, run: LiveRun): Promise<string> {
  return withAgent(run, { args: ['--version'] }, async ({ lines }) => {
    for await (const line of lines) {
      const version = pattern.exec(line)?.[1];
      if (version) return version;
    }
    throw new PermsError(
      `${run.binary} --version does not answer as ${run.agent.title} does`,
      `name the right program with --${run.agent.id}-bin`,
    );
  });
}
