// Gates on the repository's own tasks and scripts, by what they reach.
import { groupBy, uniqueBy } from '../../core/collections.ts';
import { nameOf } from '../../core/paths.ts';
import type { CommandEntry } from '../../core/policy.ts';
import type { Snapshot } from '../../core/snapshot.ts';
import { follow, listTasks } from '../../repo/scripts/index.ts';
import type { Task } from '../../repo/scripts/runner.ts';
import { splitShell } from '../../shell/split.ts';
import { commandLine } from '../../shell/word.ts';
import { type Gate, type GateSettings, gateFor, type Hazard, hazardsOf } from './hazards.ts';
import { managersOf, type Signs } from './signs.ts';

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
export async function followTasks(snapshot: Snapshot): Promise<FollowedTask[]> {
  const followed = async (task: Task): Promise<FollowedTask> => {
    const [line = ''] = task.invocations;
    const runner = task.name === task.file ? undefined : lastWords(line)[0];
    return { ...task, runner, hazards: hazardsOf(await follow(snapshot, line)) };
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

function runnersOf(runner: string, signs: Signs): string[] {
  if (runner !== 'npm') return [runner];
  const locked = managersOf(signs);
  const others = ['yarn', 'bun'].filter((manager) => locked.length === 0 || locked.includes(manager));
  return ['npm', 'pnpm', ...others, ...(signs.hasFile('turbo.json') ? ['turbo'] : [])];
}

function entriesOf(
  group: readonly FollowedTask[],
  gate: Gate,
  harmless: readonly string[],
  signs: Signs,
): CommandEntry[] {
  const { runner, name } = group[0] as FollowedTask;
  const all = uniqueBy(
    group.flatMap(({ invocations }) => invocations.map(lastWords)),
    commandLine,
  );
  const neighbours = harmless.filter((other) => other.includes(runner ? name : nameOf(name)));
  const [words = [], ...others] = all;
  if (!runner) {
    const interpreters = interpretersOf(name).filter((each) => !each.includes(' '));
    const shape = { kind: 'file', interpreters, isNameShared: neighbours.length > 0 } as const;
    return [{ ...gate, words, shape }, ...others.map((each) => ({ ...gate, words: each, isSpelling: true }))];
  }
  const runners = runnersOf(runner, signs);
  const more = runners.flatMap((each) =>
    each === 'bun'
      ? [[each, name]]
      : each === 'turbo'
        ? [
            [each, name],
            [each, 'run', name],
          ]
        : [],
  );
  return [
    { ...gate, words, shape: { kind: 'task', runners, neighbours } },
    ...[...others, ...more]
      .filter(([program = '']) => runners.includes(program))
      .map((each) => ({ ...gate, words: each, isSpelling: true })),
  ];
}

/** `node --run` is rare, so one gate asks for every script, and only a denied one needs its own. */
function nodeRunGates(gated: readonly { name: string; gate: Gate }[]): CommandEntry[] {
  const spelling = (gate: Gate, ...name: string[]): CommandEntry => ({
    ...gate,
    words: ['node', '--run', ...name],
    isSpelling: true,
  });
  const reason = { origin: 'gate', evidence: 'can run a gated package script' } as const;
  const [first] = gated;
  return [
    ...(first ? [spelling({ verdict: 'ask', category: first.gate.category, reason })] : []),
    ...gated.filter(({ gate }) => gate.verdict === 'deny').map(({ name, gate }) => spelling(gate, name)),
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
      ...gated.flatMap(({ group, gate }) => entriesOf(group, gate, harmless, signs)),
      ...(runner === 'npm' ? nodeRunGates(gated) : []),
    ];
  });
}
