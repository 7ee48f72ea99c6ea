// Gates on the risky commands of the catalog: those for every repository, and those of the tools that this one uses.
import { type RiskyCommand, riskyCommands } from '../../catalog/risky-commands.ts';
import { otherSpellings } from '../../catalog/spellings.ts';
import type { CommandEntry, CommandPattern } from '../../model/policy.ts';
import { matchesWildcard, starPattern } from '../../patterns/wildcard.ts';
import { commandLine } from '../../shell/word.ts';
import { nameOf } from '../../util/paths.ts';
import { type GateSettings, gateFor } from './hazards.ts';
import { commandPatterns, launchersOf, runsInContainer } from './patterns.ts';
import { managersOf, type Signs } from './signs.ts';
import type { Follow } from './team.ts';

type Words = readonly string[];

/** Scripts of a project, which are typed with an interpreter or a path. */
const SCRIPT_STARTS: ReadonlyMap<string, readonly Words[]> = new Map([
  ['manage.py', [['python', 'manage.py'], ['python3', 'manage.py'], ['./manage.py'], ['uv', 'run', 'manage.py']]],
  ['artisan', [['php', 'artisan']]],
  ['console', [['php', 'bin/console'], ['bin/console']]],
]);

/** What these programs do when they are given no subcommand. */
const DEFAULT_COMMANDS: ReadonlySet<string> = new Set(['bundle install', 'vercel deploy']);

/** Where programs share an entry, a sign with one's name counts for that one alone: `lerna.json` is no sign of `changeset`. */
function hasSign(
  { words: [program = ''], signs: { files, dependencies }, programs }: RiskyCommand,
  signs: Signs,
): boolean {
  const names = (sign: string): boolean => programs.length > 1 && !sign.startsWith('*') && sign.includes(program);
  const counts = [...files, ...dependencies].some(names) ? names : (): boolean => true;
  return files.filter(counts).some(signs.hasFile) || dependencies.filter(counts).some(signs.hasDependency);
}

function patternsOf(command: RiskyCommand, flags: Words, signs: Signs): CommandPattern[] {
  const { words, via, patterns } = command;
  const [program = ''] = words;
  // A package manager that is not the repository's own is typed plainly, if at all, and an install destroys nothing.
  const isRare =
    command.category === 'install' && /^(npm|pnpm|yarn)$/.test(program) && !managersOf(signs).includes(program);
  if (patterns)
    return patterns.filter((pattern) => isForProgram(pattern, command) && !(isRare && / -|workspace/.test(pattern)));
  const launchers = [
    ...(via ? launchersOf(via, signs, command.signs.dependencies) : []),
    ...(via && runsInContainer(command, signs) ? ['docker*'] : []),
  ];
  const derived = commandPatterns(words, flags, launchers);
  const aliases = otherSpellings(words)
    .filter(({ kind }) => kind === 'alias')
    .map(({ words: [first = '', ...rest] }) => [nameOf(first), ...rest].join(' '))
    .filter((line) => !derived.some((pattern) => matchesWildcard(starPattern(pattern), `${line} x`)));
  const bare = DEFAULT_COMMANDS.has(words.join(' ')) ? [program, ...(via === 'node' ? [`npx ${program}`] : [])] : [];
  return [...derived, ...aliases.map((line) => `${line} *`), ...bare];
}

/** An entry for several programs lists the patterns of all, and a repository may use only one. */
function isForProgram(pattern: CommandPattern, { words: [program = ''], programs }: RiskyCommand): boolean {
  const owners = programs.filter((each) => each.startsWith(/^[\w-]+/.exec(pattern)?.[0] ?? ''));
  return owners.length === 0 || owners.includes(program);
}

function prefixesOf({ words, argument }: RiskyCommand, flags: Words): Words[] {
  if (argument) return [];
  const [program = '', ...rest] = words;
  const starts = [
    words,
    ...otherSpellings(words).flatMap((spelling) => (spelling.kind === 'script' ? [] : [spelling.words])),
    ...(SCRIPT_STARTS.get(program) ?? []).map((start) => [...start, ...rest]),
  ];
  return flags.length > 0 ? flags.flatMap((flag) => starts.map((start) => [...start, flag])) : starts;
}

/** `used` are the programs whose risky commands the repository's tasks run. */
export async function toolGates(
  follow: Follow,
  signs: Signs,
  used: ReadonlySet<string>,
  settings: GateSettings,
): Promise<CommandEntry[]> {
  const entries: CommandEntry[] = [];
  for (const command of riskyCommands()) {
    const { words, example, category, does, always, gatedWhole } = command;
    const [program = ''] = words;
    if (!always && !used.has(program) && !signs.programs.has(program) && !hasSign(command, signs)) continue;
    // An install also runs the repository's own `postinstall`. The tools of every machine, such as git, run no task.
    const reached = always ? [] : (await follow(commandLine(words))).hazards.filter(({ chain }) => chain.length > 0);
    const itself = { category, does, words, chain: [] };
    const [alone, whole] = [[itself], [itself, ...reached]].map((each) => gateFor(each, settings, words.join(' ')));
    const gate = alone?.verdict === whole?.verdict ? alone : whole;
    if (!gate) continue;
    const flags = gatedWhole ? [] : command.flags;
    entries.push({
      ...gate,
      words: gatedWhole || (command.remote && !command.patterns) ? words : example,
      patterns: patternsOf(command, flags, signs),
      prefixes: prefixesOf(command, flags),
      risk: gatedWhole ? undefined : example.join(' '),
    });
  }
  return entries;
}
