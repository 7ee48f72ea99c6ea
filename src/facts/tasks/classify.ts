// Looks a command up in the catalog of risky ones, seeing through wrappers and launchers such as `sudo npx`.
import { LAUNCHERS, LAUNCHERS_WITH_TARGET, PACKAGE_PROGRAMS } from '../../catalog/launchers.ts';
import { type Category, type RiskyCommand, riskyCommandsOf } from '../../catalog/risky-commands.ts';
import { leadingOptions, wrappedAt } from '../../shell/wrappers.ts';
import { groupBy } from '../../util/collections.ts';
import { LIMITS } from '../../util/limits.ts';
import { nameOf } from '../../util/paths.ts';

export interface Risk {
  readonly category: Category;
  readonly command: RiskyCommand;
}

const LAUNCHERS_BY_PROGRAM = groupBy(
  Object.entries({ ...LAUNCHERS, ...LAUNCHERS_WITH_TARGET }),
  ([words]) => words.split(' ')[0],
);
const RENAMED = new Map(Object.entries(PACKAGE_PROGRAMS));

/** `prisma` for `./node_modules/.bin/prisma` and `prisma@6`, and `goose` for the Go package `host.com/goose/v3`. */
export function programOf(word = ''): string {
  const name = word.replace(/(?<=[^/])@[^/]*$/, '').replace(/\/v\d+$/, '');
  return RENAMED.get(name) ?? nameOf(name).replace(/\.(exe|cmd|bat)$/, '');
}

/** The command that a wrapper, a launcher or an interpreter runs. */
function innerOf(argv: readonly string[]): readonly string[] {
  const start = wrappedAt(argv);
  if (start !== undefined) return argv.slice(start);
  const program = programOf(argv[0]);
  if (/^(python[\d.]*|php|ruby)$/.test(program)) return leadingOptions(argv.slice(1), '-W -X -d -I -r -c -e').rest;
  for (const [words, valued] of LAUNCHERS_BY_PROGRAM.get(program) ?? []) {
    let rest: readonly string[] | undefined = argv;
    for (const [index, word] of words.split(' ').entries())
      rest = rest && (index === 0 || rest[0] === word) ? leadingOptions(rest.slice(1), valued).rest : undefined;
    if (!rest) continue;
    if (words in LAUNCHERS_WITH_TARGET) rest = leadingOptions(rest.slice(1), valued).rest;
    const first = rest.findIndex((word) => !/^\w+=/.test(word));
    return first < 0 ? [] : rest.slice(first);
  }
  return [];
}

/** A command, then each that it launches: `sudo npx prisma db push`, `npx prisma db push`, `prisma db push`. */
export function launchedBy(argv: readonly string[]): (readonly string[])[] {
  const layers: (readonly string[])[] = [];
  for (let layer = argv; layer.length > 0 && layers.length <= LIMITS.nesting; layer = innerOf(layer))
    layers.push(layer);
  return layers;
}

function hasSubcommand({ words, valued }: RiskyCommand, args: readonly string[]): boolean {
  let matched = 1;
  for (let index = 0; index < args.length && matched < words.length; index++) {
    const [word, previous] = [args[index] as string, args[index - 1] ?? ''];
    if (valued?.includes(word)) index++;
    else if (word === words[matched]) matched++;
    else if (!/^[-+]/.test(word) && (valued || !/^-[^=]+$/.test(previous))) return false;
  }
  return matched === words.length;
}

function hasFlag(args: readonly string[], flag: string): boolean {
  const isShort = /^-\w$/.test(flag);
  return args.some(
    (word) =>
      word === flag ||
      word.startsWith(`${flag}=`) ||
      (isShort && /^-[A-Za-z]+/.exec(word)?.[0].includes(flag.charAt(1))),
  );
}

function isRemote({ remote }: RiskyCommand, args: readonly string[]): boolean {
  const last = args.findLast((word, at) => !word.startsWith('-') && !/^(-e|--exclude)$/.test(args[at - 1] ?? ''));
  return remote === undefined || (last !== undefined && (remote === 'host' || /^[^/:]{2,}:/.test(last)));
}

function matches(command: RiskyCommand, args: readonly string[]): boolean {
  return (
    hasSubcommand(command, args) &&
    (command.flags.length === 0 || command.flags.some((flag) => hasFlag(args, flag))) &&
    (!command.argument || args.some((word) => command.argument?.test(word))) &&
    !command.unless.some((word) => args.includes(word)) &&
    !command.harmless?.test(args.join(' ')) &&
    isRemote(command, args)
  );
}

function isDryRunOrHelp(args: readonly string[]): boolean {
  const own = args.includes('--') ? args.slice(0, args.indexOf('--')) : args;
  return (
    own.some((word) => /^--(help|dry-run(=(true|client|server))?)$/.test(word)) ||
    own[0] === '--version' ||
    /^-(h|help)$/.test(own.at(-1) ?? '')
  );
}

/** The command's risk, if it has one. In a script, `ssh` or `rsync` to another machine is taken to be a deploy. */
export function classify(argv: readonly string[], { inScript = false } = {}): Risk | undefined {
  const command = launchedBy(argv).map(catalogEntryOf).find(Boolean);
  return command && { command, category: inScript && command.remote ? 'deploy' : command.category };
}

/** The entry for this command itself, and not for one that it launches. */
export function catalogEntryOf([program, ...args]: readonly string[]): RiskyCommand | undefined {
  const command = riskyCommandsOf(programOf(program)).find((each) => matches(each, args));
  return command && !isDryRunOrHelp(args) ? command : undefined;
}
