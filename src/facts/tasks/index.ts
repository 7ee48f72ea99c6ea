// Lists a repository's tasks, and follows a command line through them: `npm run release` may run a script that runs
// `npm publish`. Nothing is ever run. To add a kind of task file, write a `Runner` and list it in `RUNNERS`.
import type { Snapshot } from '../../model/snapshot.ts';
import { type ShellScript, type SimpleCommand, splitShell } from '../../shell/split.ts';
import type { ShellWord } from '../../shell/word.ts';
import { cachedFor, getOrCreate, uniqueBy } from '../../util/collections.ts';
import { PermsError } from '../../util/errors.ts';
import { joinPath, parentOf } from '../../util/paths.ts';
import { classify, launchedBy, type Risk } from './classify.ts';
import { miseTasks } from './mise.ts';
import { packageScripts } from './packages.ts';
import { programFiles } from './programs.ts';
import { recipeRunners } from './recipes.ts';
import { type Body, MAX_SCRIPT_LENGTH, type Runner, type Task, TaskFiles } from './runner.ts';

export interface Link {
  readonly name: string;
  readonly file: string;
}

export interface TracedRisk extends Risk {
  /** The risky command's words, which may contain a secret. */
  readonly argv: readonly string[];
  /** The shortest chain of tasks and files that leads to it. Empty where the command line runs it itself. */
  readonly chain: readonly Link[];
}

/** All that a command line may run. */
export interface Trace {
  /** The nearest first. */
  readonly risks: readonly TracedRisk[];
  /** The words of every command reached, risky or not, the typed ones first. They may contain a secret. */
  readonly commands: readonly (readonly string[])[];
  /** The same commands, each with the folder that it runs in. */
  readonly placed: readonly PlacedCommand[];
  /** What could not be read. Unless it is empty, the command line is not known to be harmless. */
  readonly unread: readonly string[];
  /** The task files and scripts reached. */
  readonly files: readonly string[];
}

/** What one task runs itself, and the tasks that it calls. */
interface Step {
  readonly risks: readonly Omit<TracedRisk, 'chain'>[];
  readonly commands: readonly PlacedCommand[];
  readonly next: readonly Body[];
  readonly unread: readonly string[];
}

/** A task, linked to the task that called it. */
interface CallChain {
  readonly body: Body;
  readonly from?: CallChain;
}

const RUNNERS: readonly Runner[] = [packageScripts, ...recipeRunners, miseTasks, programFiles];
/** A task that calls itself can pass on ever longer arguments. */
const MAX_VARIANTS = 50;

const filesOf = cachedFor((snapshot: Snapshot) => new TaskFiles(snapshot));
const stepsOf = cachedFor((_: Snapshot) => new Map<string, Promise<Step>>());
/** The packages of a monorepo mostly have the same scripts. */
const scriptsOf = cachedFor((_: TaskFiles) => new Map<string, ShellScript>());
const keyOf = cachedFor(({ file, name, folder, lines }: Body) => JSON.stringify([file, name, folder, lines]));

/** The tasks in and below `folder`, with the command lines that run them from there. */
export async function listTasks(snapshot: Snapshot, folder = ''): Promise<Task[]> {
  return (await Promise.all(RUNNERS.map((runner) => runner.list(filesOf(snapshot), folder)))).flat();
}

async function stepOf(files: TaskFiles, body: Body): Promise<Step> {
  const risks: Omit<TracedRisk, 'chain'>[] = [];
  const ran: PlacedCommand[] = [];
  const next: Body[] = [];
  const unread = body.unread === undefined ? [] : [body.unread];
  for (const line of body.lines) {
    try {
      const { commands, error } = commandsIn(files, body, line);
      if (error !== undefined) unread.push(`${body.file || 'the command'} has a shell syntax error`);
      for (const { argv, folder } of commands) {
        ran.push({ argv, folder });
        const risk = classify(argv, { inScript: body.name !== '' });
        // The text given to `sh -c` is followed below, so here it is no risk in itself.
        if (risk && risk.category !== 'shell') risks.push({ ...risk, argv });
        for (const layer of launchedBy(argv)) {
          if (/[$`]/.test(layer[0] ?? ''))
            unread.push(`${body.file || 'the command'} runs a program that it names only at run time`);
          for (const runner of RUNNERS) {
            // Text that a command runs directly, as `sh -c` does, belongs to the calling task.
            for (const each of await runner.resolve(files, layer, folder)) {
              next.push(each.name === '' ? { ...each, name: body.name, file: body.file } : each);
            }
          }
        }
      }
    } catch (error) {
      if (!(error instanceof PermsError)) throw error;
      unread.push(`${body.file || 'the command'}: ${error.message}`);
    }
  }
  return { risks, commands: ran, next, unread };
}

function chainOf(end: CallChain): Link[] {
  const links: Link[] = [];
  for (let call: CallChain | undefined = end; call; call = call.from) {
    const { name, file } = call.body;
    if (name !== '') links.push({ name, file });
  }
  return uniqueBy(links.reverse(), ({ name, file }) => `${file}\0${name}`);
}

/** Every risky command that a command line may run, on any branch, when it is typed in `folder`. */
export async function follow(snapshot: Snapshot, line: string, folder = ''): Promise<Trace> {
  const risks: TracedRisk[] = [];
  const commands: (readonly PlacedCommand[])[] = [];
  const unread = new Set<string>();
  const seen = new Map<string, Set<string>>();
  const queue: CallChain[] = [{ body: { name: '', file: '', folder, lines: [line] } }];
  for (const call of queue) {
    const step = await getOrCreate(stepsOf(snapshot), keyOf(call.body), () => stepOf(filesOf(snapshot), call.body));
    const chain = step.risks.length > 0 ? chainOf(call) : [];
    for (const risk of step.risks) risks.push({ ...risk, chain });
    commands.push(step.commands);
    for (const reason of step.unread) unread.add(reason);
    for (const body of step.next) {
      const variants = getOrCreate(seen, `${body.file}\0${body.name}`, () => new Set());
      if (variants.has(keyOf(body))) continue;
      if (variants.size >= MAX_VARIANTS) unread.add(`${body.name || 'the command'} is run in too many ways to follow`);
      else queue.push({ body, from: call });
      variants.add(keyOf(body));
    }
  }
  return {
    risks,
    commands: commands.flat().map(({ argv }) => argv),
    placed: commands.flat(),
    unread: [...unread],
    files: [...new Set(queue.map(({ body }) => body.file))].filter(Boolean),
  };
}

export interface PlacedCommand {
  readonly argv: readonly string[];
  readonly folder: string;
}

const MAX_VALUE_LENGTH = 2000;

/** The commands in one piece of shell text, with plain variables filled in and `cd` followed. */
function commandsIn(
  files: TaskFiles,
  body: Body,
  line: string,
): { commands: PlacedCommand[]; error?: string | undefined } {
  const { commands, error } = getOrCreate(scriptsOf(files), line, () => splitShell(line, MAX_SCRIPT_LENGTH));
  const variables = new Map<string, string>();
  const ownFolder = joinPath(files.snapshot.root, parentOf(body.file));
  // The folder at each depth of subshells.
  const folders = [body.folder];

  function filled({ pieces }: ShellWord): string {
    const parts = pieces.map(({ kind, value }) => {
      if (kind === 'variable') return variables.get(value) ?? `$${value}`;
      if (kind === 'computed') return /^\$\{\w+:?[-=](.*)\}$/.exec(value)?.[1] ?? value;
      if (kind !== 'substitution') return value;
      if (value.includes('--show-toplevel')) return files.snapshot.root;
      return value.includes('dirname') ? ownFolder + (/(\/\.\.)+/.exec(value)?.[0] ?? '') : value;
    });
    return parts.join('');
  }

  function argvOf({ words }: SimpleCommand): string[] {
    return words.flatMap((word) =>
      /^\$\{?\w+\}?$/.test(word.text) ? (filled(word).match(/\S+/g) ?? []) : filled(word),
    );
  }

  const placed = commands.flatMap((command): PlacedCommand[] => {
    const depth = command.within.filter((each) => each === 'subshell' || each === 'substitution').length;
    folders.splice(depth + 1);
    while (folders.length <= depth) folders.push(folders.at(-1) as string);
    const folder = folders[depth] as string;
    const argv = argvOf(command);
    const assigned = /^(export|local|readonly|declare)$/.test(argv[0] ?? '')
      ? argv.slice(1)
      : argv.length > 0
        ? []
        : command.assignments.map(({ name, value }) => `${name}=${filled(value)}`);
    for (const each of assigned) {
      const [, name, value = ''] = /^(\w+)=(.*)/s.exec(each) ?? [];
      if (name) variables.set(name, value.slice(0, MAX_VALUE_LENGTH));
    }
    if (argv[0] === 'cd' || argv[0] === 'pushd' || argv[0] === 'popd') {
      const target = argv[1] === undefined || /^-$|\$/.test(argv[1]) ? undefined : files.locate(folder, argv[1]);
      folders[depth] = target ?? body.folder;
      return [];
    }
    // A path that starts with an unknown variable most often starts at the root.
    return argv.length > 0
      ? [{ argv: argv.map((word) => word.replace(/^\$\w+(?=\/[^:]*$)/, () => files.snapshot.root)), folder }]
      : [];
  });
  return { commands: placed, error };
}
