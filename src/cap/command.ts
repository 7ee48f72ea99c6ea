// A job's command, in which `{}` stands for the target: checks that a target stays data, and runs it with no shell.

import { spawn } from 'node:child_process';
import { isShellOperand } from '../shell/wrappers.ts';
import { PermsError } from '../util/errors.ts';
import { nameOf, resolvePath } from '../util/paths.ts';
import type { Approval, Job } from './job.ts';

const PLACEHOLDER = '{}';
const SHELL = /^(ba|da|z|k|fi)?sh$/;
const INTERPRETER =
  /^((ba|da|z|k|fi)?sh|node|deno|bun|python[\d.]*|ruby|perl|php|pwsh|powershell|cmd|psql|mysql)(\.exe)?$/;
const HANDS_TO_SHELL = /^(g?make|just|task|ssh|su|watch|parallel|eval|flock)$/;
const CODE_OPTION = /^(-[a-z]*[cepr]|--(eval|print|command|execute)|[-/][cC](ommand)?)$/;

function withTarget(command: readonly string[], target: string): string[] {
  return command.map((word) => word.split(PLACEHOLDER).join(target));
}

/** The index of the code that an interpreter gets on its command line, as in `sh -c CODE`. */
function codeIndex(command: readonly string[], isScript: (word: string) => boolean): number | undefined {
  const interpreter = command.findIndex((word) => INTERPRETER.test(nameOf(word)));
  if (SHELL.test(nameOf(command[interpreter] ?? ''))) {
    // A shell's code is its first operand, wherever the `c` stands among its options.
    const operand = command.findIndex((_, index) => index > interpreter && isShellOperand(command, index));
    return command.slice(interpreter, operand).some((word) => /^-[a-z]*c[a-z]*$/i.test(word)) ? operand : undefined;
  }
  const next = command.findIndex((word, index) => index > interpreter && (CODE_OPTION.test(word) || isScript(word)));
  return interpreter >= 0 && CODE_OPTION.test(command[next] ?? '') ? next + 1 : undefined;
}

/** Throws if a target could be taken for code or for an option. */
export function refuseUnsafeCommand(
  command: readonly string[],
  targets: readonly string[],
  isScript: (word: string) => boolean,
): void {
  const slots = command.flatMap((word, index) => (word.includes(PLACEHOLDER) ? index : []));
  if (slots.length === 0)
    throw new PermsError('the command has no {} for the target', 'end it like this: -- ./send-mail {}');
  const code = codeIndex(command, isScript);
  if (slots.some((index) => index === 0 || index === code)) {
    throw new PermsError(
      '{} stands where a target would be run as code',
      `pass it as an argument, as in: sh -c 'send "$1"' sh {}`,
    );
  }
  const viaShell = command.slice(0, slots[0]).find((word) => HANDS_TO_SHELL.test(nameOf(word)));
  const unsafe = viaShell && targets.find((target) => /[^\p{L}\p{N}@%+=:,./_-]/u.test(target));
  if (unsafe)
    throw new PermsError(
      `${viaShell} would hand the target "${unsafe}" to a shell`,
      'approve a script that takes the target as an argument',
    );
  const dashed = targets.find((target) => target.startsWith('-'));
  // After these, the program that was named takes no more options.
  const endOfOptions = command.findIndex(
    (word, index) =>
      word === '--' ||
      isScript(word) ||
      (index === code && command.slice(0, index).some((each) => SHELL.test(nameOf(each)))),
  );
  if (
    dashed === undefined ||
    slots.every((index) => !command[index]?.startsWith(PLACEHOLDER) || (endOfOptions >= 0 && endOfOptions < index))
  )
    return;
  throw new PermsError(
    `${command[0]} would take the target "${dashed}" for an option`,
    'put -- before {}, or join it to its option, as in --to={}',
  );
}

const KEPT_OUTPUT = 64 * 1024;
const PIPE_GRACE_MS = 1000;
const SHORTEST_SECRET = 4;
/** Whoever starts the run could load code into the command through these. */
const LOADER_VARIABLE =
  /^(LD_|DYLD_|BASH_FUNC_|npm_config_|(NODE_(OPTIONS|PATH)|BASH_ENV|ENV|PYTHON(PATH|HOME|STARTUP)|RUBY(OPT|LIB)|PERL5(OPT|LIB)|JAVA_TOOL_OPTIONS)$)/i;

interface Execution {
  /** False where the command is known to have done nothing. */
  readonly hasStarted: boolean;
  /** Undefined on success. */
  readonly fault: string | undefined;
  /** What it printed, with the env file's values masked. */
  readonly output: string;
}

export function execute(
  { root, folder }: Job,
  approval: Approval,
  secrets: Readonly<Record<string, string | undefined>>,
  target: string,
): Promise<Execution> {
  const [program = '', ...args] = withTarget(approval.command, target);
  const inherited = Object.entries(process.env).filter(([name]) => !LOADER_VARIABLE.test(name));
  // Python would otherwise run what it finds in `__pycache__`, which is not frozen.
  const fixed = { PATH: approval.path, PYTHONPYCACHEPREFIX: `${folder}/python` };
  const env = { ...Object.fromEntries(inherited), ...fixed, ...secrets };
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
    // A background process that the command leaves behind may keep its pipes open for ever.
    child.on('exit', () =>
      setTimeout(() => [child.stdout, child.stderr].map((stream) => stream.destroy()), PIPE_GRACE_MS).unref(),
    );
    child.on('close', (code, signal) => {
      // A line that was cut may end in half a secret, which would not be masked.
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
