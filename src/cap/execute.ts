// Runs the approved command for one target, with no shell.
import { spawn } from 'node:child_process';
import { resolvePath } from '../util/paths.ts';
import type { Approval } from './job.ts';
import { withTarget } from './placeholder.ts';

const KEPT_OUTPUT = 64 * 1024;
const LINGER_MS = 1000;
const SHORTEST_SECRET = 4;
/** Whoever starts the run could load code into the command through these. */
const LOADER_VARIABLE =
  /^(LD_|DYLD_|BASH_FUNC_|npm_config_|(NODE_(OPTIONS|PATH)|BASH_ENV|ENV|PYTHON(PATH|HOME|STARTUP)|RUBY(OPT|LIB)|PERL5(OPT|LIB)|JAVA_TOOL_OPTIONS)$)/i;

export interface Ending {
  /** False where the command is known to have done nothing. */
  readonly hasStarted: boolean;
  /** Undefined on success. */
  readonly fault: string | undefined;
  /** What it printed, with the env file's values masked. */
  readonly output: string;
}

export function execute(
  root: string,
  approval: Approval,
  secrets: Readonly<Record<string, string | undefined>>,
  target: string,
): Promise<Ending> {
  const [program = '', ...args] = withTarget(approval.command, target);
  const inherited = Object.entries(process.env).filter(([name]) => !LOADER_VARIABLE.test(name));
  const env = { ...Object.fromEntries(inherited), PATH: approval.path, ...secrets };
  const child = spawn(program, args, {
    cwd: resolvePath(root, approval.folder),
    env,
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const printed = [child.stdout, child.stderr].map((stream) => {
    const kept = { text: '', isCut: false };
    stream.setEncoding('utf8').on('data', (text: string) => {
      kept.isCut ||= kept.text.length > KEPT_OUTPUT;
      if (!kept.isCut) kept.text += text;
    });
    return kept;
  });
  const hidden = Object.values(secrets)
    .flatMap((value) => value?.split('\n') ?? [])
    .filter(({ length }) => length >= SHORTEST_SECRET)
    .sort((a, b) => b.length - a.length);
  return new Promise((resolve) => {
    child.on('error', ({ message }) =>
      resolve({ hasStarted: child.pid !== undefined, fault: `could not start (${message})`, output: '' }),
    );
    // A helper that the command leaves behind may keep its pipes open for ever.
    child.on('exit', () =>
      setTimeout(() => [child.stdout, child.stderr].map((stream) => stream.destroy()), LINGER_MS).unref(),
    );
    child.on('close', (code, signal) => {
      // A line that was cut may end in half a key, which no mask would match.
      const whole = printed
        .map(({ text, isCut }) => (isCut ? text.slice(0, text.lastIndexOf('\n') + 1) : text))
        .join('');
      const fault = code === 0 ? undefined : signal ? `was stopped by ${signal}` : `exited with ${code}`;
      resolve({
        hasStarted: true,
        fault,
        output: hidden.reduce((text, secret) => text.replaceAll(secret, '****'), whole),
      });
    });
  });
}
