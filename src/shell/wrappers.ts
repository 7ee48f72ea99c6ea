// Reads a command's arguments: its options, and the command that a wrapper such as `sudo` or `timeout` runs.
import { PermsError } from '../util/errors.ts';
import { LIMITS } from '../util/limits.ts';
import { nameOf } from '../util/paths.ts';

interface Wrapper {
  /** Options whose value is the next word. */
  readonly valued?: string;
  /** How many operands come before the command. */
  readonly operands?: number;
  /** Whether `NAME=value` may come before the command. */
  readonly takesAssignments?: boolean;
  /** Options with which it runs nothing. */
  readonly noRunOptions?: string;
}

/** Programs that run the command in their remaining arguments. To add one, list the options that take a value. */
const WRAPPERS: ReadonlyMap<string, Wrapper> = new Map(
  Object.entries({
    builtin: {},
    busybox: {},
    caffeinate: { valued: '-t -w' },
    chroot: { valued: '--userspec --groups', operands: 1 },
    chrt: { operands: 1 },
    command: { noRunOptions: '-v -V' },
    doas: { valued: '-u -C' },
    env: { valued: '-u -C --unset --chdir', takesAssignments: true },
    exec: { valued: '-a' },
    flock: { valued: '-w -E --timeout --wait --conflict-exit-code', operands: 1 },
    ionice: { valued: '-c -n --class --classdata' },
    ltrace: { valued: '-o -e -p -s -u' },
    nice: { valued: '-n --adjustment' },
    noglob: {},
    nohup: {},
    nsenter: { valued: '-t -S -G --target' },
    pkexec: { valued: '--user' },
    runuser: { valued: '-u -g -G --user --group' },
    setsid: {},
    stdbuf: { valued: '-i -o -e --input --output --error' },
    strace: { valued: '-o -e -p -s -u -E -P' },
    sudo: { valued: '-u -g -C -D -h -p -r -t -T -U --user --group --chdir --host --prompt', takesAssignments: true },
    taskset: { operands: 1 },
    time: { valued: '-f -o --format --output' },
    timeout: { valued: '-k -s --kill-after --signal', operands: 1 },
    unbuffer: {},
    unshare: { valued: '-S -G -R -w' },
    watch: { valued: '-n --interval' },
    xargs: { valued: '-a -d -E -I -L -n -P -s --arg-file --delimiter --max-args --max-procs' },
  }),
);

/** Where the wrapped command starts in `argv`. Undefined unless `argv` is a wrapper that runs one. */
export function wrappedAt(argv: readonly string[]): number | undefined {
  const wrapper = WRAPPERS.get(nameOf(argv[0] ?? ''));
  if (!wrapper) return undefined;
  const valued = wrapper.valued?.split(' ') ?? [];
  let index = 1;
  while (argv[index]?.startsWith('-')) {
    const option = argv[index++] as string;
    if (option === '--') break;
    if (wrapper.noRunOptions?.split(' ').includes(option)) return undefined;
    // In a cluster such as `-Eu root`, only the last letter can take the next word.
    const cluster = /^-[A-Za-z]+$/.test(option) ? [...option.slice(1)].map((letter) => `-${letter}`) : [option];
    if (cluster.findIndex((flag) => valued.includes(flag)) === cluster.length - 1) index++;
  }
  index += wrapper.operands ?? 0;
  while (wrapper.takesAssignments && /^\w+=/.test(argv[index] ?? '')) index++;
  return index < argv.length ? index : undefined;
}

/** The words of a command, then those of each command that it wraps: `sudo env make`, `env make`, `make`. */
export function layersOf<Word extends { readonly value: string }>(words: readonly Word[]): (readonly Word[])[] {
  const layers = [words];
  for (let layer = words; ; ) {
    const start = wrappedAt(layer.map(({ value }) => value));
    if (start === undefined) return layers;
    if (layers.length > LIMITS.nesting) {
      throw new PermsError(`the command has more than ${LIMITS.nesting} wrappers`, 'Simplify the command.');
    }
    layer = layer.slice(start);
    layers.push(layer);
  }
}

/** Whether this argument of a shell is neither an option nor the value of `-o`, as `pipefail` is. */
export function isShellOperand(args: readonly string[], index: number): boolean {
  return !/^[-+]/.test(args[index] ?? '') && !/^[-+]\w*o$/i.test(args[index - 1] ?? '');
}
export interface Arguments {
  readonly options: readonly (readonly [name: string, value: string])[];
  /** From the first operand on, as written. */
  readonly rest: readonly string[];
}

/** Reads the options before the first operand. `valued` lists those that take the next word. */
export function leadingOptions(args: readonly string[], valued = ''): Arguments {
  const takesValue = valued.split(' ');
  const options: [string, string][] = [];
  let index = 0;
  while (args[index]?.startsWith('-')) {
    const [name = '', ...value] = (args[index++] as string).split('=');
    if (name === '--') break;
    options.push([name, value.length === 0 && takesValue.includes(name) ? (args[index++] ?? '') : value.join('=')]);
  }
  return { options, rest: args.slice(index) };
}

/** Reads options wherever they stand before a `--`, so that `rest` has only operands. */
export function allOptions(args: readonly string[], valued = ''): Arguments {
  const takesValue = valued.split(' ');
  const options: [string, string][] = [];
  const rest: string[] = [];
  for (let index = 0; index < args.length; index++) {
    const word = args[index] as string;
    if (word === '--') return { options, rest: [...rest, ...args.slice(index + 1)] };
    const [name = '', ...value] = word.split('=');
    if (!word.startsWith('-')) rest.push(word);
    else options.push([name, takesValue.includes(word) ? (args[++index] ?? '') : value.join('=')]);
  }
  return { options, rest };
}

/** The values given to any of the options in `names`, which has spaces between them: `-C --dir`. */
export function valuesOf({ options }: Arguments, names: string): string[] {
  return options.filter(([name]) => names.split(' ').includes(name)).map(([, value]) => value);
}

export function hasOption(parsed: Arguments, names: string): boolean {
  return valuesOf(parsed, names).length > 0;
}
