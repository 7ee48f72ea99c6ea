// Gates on the repository's own tasks and scripts, by what they reach.

import { listTasks } from '../../facts/tasks/index.ts';
import type { Task } from '../../facts/tasks/runner.ts';
import type { CommandEntry } from '../../model/policy.ts';
import type { Snapshot } from '../../model/snapshot.ts';
import { splitShell } from '../../shell/split.ts';
import { commandLine } from '../../shell/word.ts';
import { groupBy, uniqueBy } from '../../util/collections.ts';
import { nameOf } from '../../util/paths.ts';
import { type Gate, type GateSettings, gateFor, type Hazard } from './hazards.ts';
import { literalPattern, runsInContainer, wholeWord } from './patterns.ts';
import { managersOf, managersOfTasks, pythonRunnerOf, type Signs } from './signs.ts';
import type { Follow } from './team.ts';

export interface FollowedTask extends Task {
  /** `npm` for a package script, `make` and the like for a recipe, and undefined for a script file. */
  readonly runner: string | undefined;
  readonly hazards: readonly Hazard[];
}

/** The words of the last command in a line, so of `make x` in `cd web && make x`. */
function lastWords(line: string): string[] {
  return (
    splitShell(line)
      .commands.at(-1)
      ?.words.map(({ value }) => value) ?? []
  );
}

function interpretersOf(file: string): string[] {
  if (file.endsWith('.py')) return ['python', 'python3'];
  if (/\.[cm]?js$/.test(file)) return ['node'];
  return /\.[cm]?ts$/.test(file) ? ['node', 'tsx', 'npx tsx'] : [];
}

/** Every task, and every JavaScript or Python file through which one of them reaches a hazard. */
export async function followTasks(snapshot: Snapshot, follow: Follow): Promise<FollowedTask[]> {
  const followed = async (task: Task): Promise<FollowedTask> => {
    const [line = ''] = task.invocations;
    const runner = task.name === task.file ? undefined : lastWords(line)[0];
    return { ...task, runner, hazards: (await follow(line)).hazards };
  };
  const tasks: FollowedTask[] = [];
  for (const task of await listTasks(snapshot)) if (task.name.trim() !== '') tasks.push(await followed(task));
  const links = tasks.flatMap(({ hazards }) => hazards.flatMap(({ chain }) => chain));
  for (const file of new Set(links.filter((link) => link.name === link.file).map((link) => link.file))) {
    const invocations = interpretersOf(file).map((start) => commandLine([...start.split(' '), file]));
    if (invocations.length > 0) tasks.push(await followed({ name: file, file, invocations }));
  }
  return tasks;
}

/** A name as short as this begins too many other words to stand before a star. */
const SHORT_NAME = 4;

/**
 * The name as a word anywhere after the runner, so that options and workspace filters may stand before it. A runner
 * that the repository uses gets the whole word, since `pnpm test release.test.ts` must not ask.
 */
function taskPatterns(
  runner: string,
  name: string,
  isInUse: boolean,
  gate: Gate,
  harmless: readonly string[],
): string[] {
  const startsNoHarmlessTask = (start: string): boolean =>
    gate.verdict === 'ask' && !harmless.some((each) => each.startsWith(start));
  const family = /^[\w-]+:/.exec(name)?.[0];
  if (family && startsNoHarmlessTask(family)) return [`${runner}* ${family}*`];
  const start = `${runner}* ${literalPattern(name)}`;
  const isDistinct = family !== undefined || (!isInUse && name.length > SHORT_NAME);
  return isDistinct && startsNoHarmlessTask(name) ? [`${start}*`] : wholeWord(start);
}

/** An agent also tries a program's name without its folder, so a rule on `ship.sh` matches every path to that script. */
function scriptPatterns(path: string, harmless: readonly string[], signs: Signs): string[] {
  const isNameShared = harmless.some((other) => other.includes(nameOf(path)));
  const name = literalPattern(nameOf(path).includes('.') && !isNameShared ? nameOf(path) : path);
  const interpreters = interpretersOf(path).filter((each) => each !== 'python3');
  const runner = interpreters.includes('python') && pythonRunnerOf(signs);
  const isForBun = interpreters.includes('node') && managersOf(signs).includes('bun');
  return [
    ...(runner ? [`${runner} run python* *${name}*`, `${runner} run ${literalPattern(path)} *`] : []),
    ...(isForBun ? ['bun', 'bun run'].map((start) => `${start} ${literalPattern(path)} *`) : []),
    ...(name.includes('/') ? [name, `./${name}`] : [name]).map((each) => `${each} *`),
    ...(interpreters.length > 0 ? interpreters : ['sh', 'bash']).map(
      (each) => `${each === 'python' ? 'python*' : each} *${name}*`,
    ),
  ];
}

function entryOf(group: readonly FollowedTask[], gate: Gate, harmless: readonly string[], signs: Signs): CommandEntry {
  const { runner, name } = group[0] as FollowedTask;
  const spellings = uniqueBy(
    group.flatMap(({ invocations }) => invocations.map(lastWords)),
    commandLine,
  );
  const [words = []] = spellings;
  if (!runner) return { ...gate, words, patterns: scriptPatterns(name, harmless, signs), prefixes: spellings };
  if (runner !== 'npm')
    return { ...gate, words, patterns: taskPatterns(runner, name, true, gate, harmless), prefixes: spellings };

  const inUse = managersOfTasks(signs, group);
  const hasTurbo = signs.hasFile('turbo.json');
  // An agent falls back on npm in any repository, and on pnpm in many.
  const runners = [...new Set(['npm', 'pnpm', ...inUse, ...(hasTurbo ? ['turbo', 'npx turbo'] : [])])];
  const more = [['bun'], ...(hasTurbo ? [['turbo'], ['turbo', 'run']] : [])].map((start) => [...start, name]);
  return {
    ...gate,
    words,
    patterns: [...runners, ...(runsInContainer(gate, signs) ? ['docker'] : [])].flatMap((each) =>
      taskPatterns(each, name, inUse.includes(each), gate, harmless),
    ),
    prefixes: [...spellings, ...more],
  };
}

/** `node --run` is rare, so one gate asks for every script, and only a denied one needs its own. */
function nodeRunGates(gated: readonly { name: string; gate: Gate }[]): CommandEntry[] {
  const entry = (gate: Gate, ...name: string[]): CommandEntry => {
    const words = ['node', '--run', ...name];
    const pattern = `${words.map(literalPattern).join(' ')}${name.length > 0 ? ' ' : ''}*`;
    return { ...gate, words, patterns: [pattern], prefixes: [words], isSpelling: true };
  };
  const reason = { origin: 'gate', evidence: 'can run a gated package script' } as const;
  const [first] = gated;
  return [
    ...(first ? [entry({ verdict: 'ask', category: first.gate.category, reason })] : []),
    ...gated.filter(({ gate }) => gate.verdict === 'deny').map(({ name, gate }) => entry(gate, name)),
  ];
}

/** A rule does not see in which folder a command runs, so a name is gated wherever one task of that name is. */
export function taskGates(tasks: readonly FollowedTask[], signs: Signs, settings: GateSettings): CommandEntry[] {
  return [...groupBy(tasks, ({ runner }) => runner)].flatMap(([runner, family]) => {
    const named = [...groupBy(family, ({ name }) => name)].map(([name, group]) => ({
      name,
      group,
      gate: gateFor(
        group.flatMap(({ hazards }) => hazards),
        settings,
      ),
    }));
    const harmless = named.filter(({ gate }) => !gate).map(({ name }) => name);
    const gated = named.flatMap(({ gate, ...task }) => (gate ? { ...task, gate } : []));
    return [
      ...gated.map(({ group, gate }) => entryOf(group, gate, harmless, signs)),
      ...(runner === 'npm' ? nodeRunGates(gated) : []),
    ];
  });
}

/** With no target, `make` runs the first one. */
export async function defaultTaskGates(follow: Follow, settings: GateSettings): Promise<CommandEntry[]> {
  const entries: CommandEntry[] = [];
  for (const runner of ['make', 'just', 'task']) {
    const gate = gateFor((await follow(runner)).hazards, settings);
    if (gate)
      entries.push({
        ...gate,
        words: [runner, '-j'],
        patterns: [runner, `${runner} -j*`],
        prefixes: [],
        isSpelling: true,
      });
  }
  return entries;
}
