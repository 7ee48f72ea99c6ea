// Gates on the risky commands of the tools that a repository uses.
import { BUNDLED_FLAGS, DEFAULT_COMMANDS, GATE_FLAGS, LAUNCHED, OWN_SIGNS } from '../../catalog/gates.ts';
import { RISKY_COMMANDS, type RiskyCommand } from '../../catalog/risky-commands.ts';
import { otherSpellings } from '../../catalog/spellings.ts';
import type { CommandEntry } from '../../core/policy.ts';
import type { Snapshot } from '../../core/snapshot.ts';
import { follow } from '../../repo/scripts/index.ts';
import { commandLine } from '../../shell/word.ts';
import { type Gate, type GateSettings, gateFor, hazardsOf } from './hazards.ts';
import type { Signs } from './signs.ts';

type Words = readonly string[];

const INTERPRETERS: ReadonlyMap<string, readonly Words[]> = new Map([
  ['manage.py', [['python', 'manage.py'], ['python3', 'manage.py'], ['./manage.py'], ['uv', 'run', 'manage.py']]],
  ['artisan', [['php', 'artisan']]],
  ['console', [['php', 'bin/console'], ['bin/console']]],
]);

/** Of programs that share their signs, one that a sign names needs that sign: `lerna.json` does not show `changeset`. */
function isShown(
  { words: [program = ''], signs: { files, dependencies }, programs }: RiskyCommand,
  signs: Signs,
): boolean {
  const own = OWN_SIGNS.get(program);
  if (own) return own.some(signs.hasFile);
  const names = (sign: string): boolean => programs.length > 1 && !sign.startsWith('*') && sign.includes(program);
  const counts = [...files, ...dependencies].some(names) ? names : (): boolean => true;
  return files.filter(counts).some(signs.hasFile) || dependencies.filter(counts).some(signs.hasDependency);
}

export function entriesOf(
  words: Words,
  flags: Words,
  gate: Gate,
  isLaunched: boolean,
  more: readonly Words[],
): CommandEntry[] {
  return (flags.length > 0 ? flags : [undefined]).flatMap((flag) => {
    const ending = flag === undefined ? [] : [flag];
    const isDefault = DEFAULT_COMMANDS.has(words.join(' '));
    const hasOptions = words.length > 1 && otherSpellings(words).some(({ kind }) => kind === 'option');
    return [
      {
        ...gate,
        words: [...words, ...ending],
        shape: { kind: 'tool', isLaunched, hasOptions, endsInFlag: !!flag, isDefault },
      },
      ...more.map((each) => ({ ...gate, words: [...each, ...ending], isSpelling: true })),
    ];
  });
}

function bundleEntries(words: Words, gate: Gate): CommandEntry[] {
  return Object.entries(BUNDLED_FLAGS.get(words.join(' ')) ?? {}).map(([bundle, ending]) => ({
    ...gate,
    words: [...words, bundle],
    isSpelling: true,
    shape: { kind: 'bundle', ending },
  }));
}

/** `used` holds the programs that the repository's tasks run. */
export async function toolGates(
  snapshot: Snapshot,
  signs: Signs,
  used: ReadonlySet<string>,
  settings: GateSettings,
): Promise<CommandEntry[]> {
  const entries: CommandEntry[] = [];
  for (const command of RISKY_COMMANDS) {
    const { words, category, does } = command;
    const [program = '', ...rest] = words;
    if (!used.has(program) && !isShown(command, signs)) continue;
    // An install also runs the repository's own `postinstall`.
    const reached = hazardsOf(await follow(snapshot, commandLine(words))).filter(({ chain }) => chain.length > 0);
    const itself = { category, does, words, chain: [] };
    const [alone, whole] = [[itself], [itself, ...reached]].map((each) => gateFor(each, settings, words.join(' ')));
    const gate = alone?.verdict === whole?.verdict ? alone : whole;
    if (!gate) continue;
    const spellings = otherSpellings(words).filter(({ kind }) => kind !== 'script');
    const isLaunched = LAUNCHED.test(program) || spellings.some(({ kind }) => kind === 'runner');
    const starts = INTERPRETERS.get(program) ?? [];
    const more = [...spellings.map((each) => each.words), ...starts.map((start) => [...start, ...rest])];
    entries.push(...entriesOf(words, GATE_FLAGS.get(words.join(' ')) ?? command.flags, gate, isLaunched, more));
    entries.push(...bundleEntries(words, gate));
  }
  return entries;
}
