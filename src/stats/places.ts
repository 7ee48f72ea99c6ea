// Counts prompts and denials by place: a folder, a command or a tool. A log may contain secrets, so a place is named
// only by text that is safe to show.
import { CHECK_TOOLS, EVERYDAY_COMMANDS } from '../catalog/daily-commands.ts';
import { riskyCommands } from '../catalog/risky-commands.ts';
import { classify, launchedBy, programOf } from '../facts/tasks/classify.ts';
import type { Task } from '../facts/tasks/runner.ts';
import { type Call, isPathKind } from '../model/call.ts';
import type { Outcome } from '../model/log.ts';
import type { Session } from '../model/session.ts';
import type { Snapshot } from '../model/snapshot.ts';
import { hasFile, hasFolder } from '../repo/listing.ts';
import { type SimpleCommand, splitShell } from '../shell/split.ts';
import { compareText, getOrCreate } from '../util/collections.ts';
import { PermsError } from '../util/errors.ts';
import { foldersAbove, isAbsolute } from '../util/paths.ts';
import { countsOf, noOutcomes, type Outcomes, type PlaceRow, stopsIn } from './counts.ts';
import { memoize } from './session.ts';

const OUTSIDE = '(outside the repository)';
const OTHER_TOOL = '(other tools)';
/** The most programs or tools that get their own row. Folders need no limit, since they come from the repository. */
const MAX_NAMES = 2000;

const OTHER_COMMAND = '(other commands)';

const PROGRAM = /^[A-Za-z][\w.+-]{0,29}$/;
const INSTALLED = /^(\/usr(\/local)?|\/opt\/homebrew|)\/s?bin\/[^/]+$|(^|\/)(node_modules\/\.bin|\.?venv\/bin)\/[^/]+$/;
const MOST_NAME_WORDS = 5;

/** The simple commands of a line. None where it cannot be read, since any word might then be an argument. */
export function partsOf(line: string): readonly SimpleCommand[] {
  try {
    const { commands, error } = splitShell(line);
    return error === undefined ? commands.filter(({ words }) => words.length > 0) : [];
  } catch (error) {
    if (error instanceof PermsError) return [];
    throw error;
  }
}

export function taskLines(tasks: readonly Task[]): Set<string> {
  return new Set(tasks.flatMap(({ invocations }) => invocations));
}

/** Names a command by its program, and after that only by words that the catalog or the repository knows. */
function commandNamer({ files }: Snapshot, tasks: readonly Task[]): (command: SimpleCommand) => string {
  const known = new Set([
    ...EVERYDAY_COMMANDS,
    ...riskyCommands().map(({ words }) => words.join(' ')),
    ...CHECK_TOOLS.map(({ words }) => words.join(' ')),
    ...taskLines(tasks),
  ]);
  const knownStart = (argv: readonly string[]): string | undefined =>
    argv
      .slice(0, MOST_NAME_WORDS)
      .map((_, index) => argv.slice(0, index + 1).join(' '))
      .findLast((start) => known.has(start));
  return ({ words }) => {
    const layers = launchedBy(words.map(({ value }) => value));
    const risk = classify(layers[0] ?? [], { inScript: false });
    if (risk) return risk.command.words.join(' ');
    const inner = layers.map(knownStart).findLast((start) => start !== undefined);
    if (inner) return inner;
    // What a wrapper or an interpreter runs is its argument, so an unknown one stays hidden.
    const [first = '', ...rest] = layers[0] ?? [];
    if (first.includes('/') && hasFile(files, first.replace(/^\.\//, ''))) return first;
    const program = programOf(first);
    const isShown = PROGRAM.test(program) && (!first.includes('/') || INSTALLED.test(first));
    return isShown ? (knownStart([program, ...rest]) ?? program) : OTHER_COMMAND;
  };
}

export interface Place {
  readonly outcomes: Outcomes;
  /** In a folder, the files whose edit was approved. For a command, its name if it was approved with no other arguments. */
  readonly approved: Set<string>;
}

type Table = Map<string, Place>;

export function rowsOf(table: Table): PlaceRow[] {
  return [...table]
    .filter(([, { outcomes }]) => stopsIn(outcomes) > 0)
    .sort(([a, first], [b, second]) => stopsIn(second.outcomes) - stopsIn(first.outcomes) || compareText(a, b))
    .map(([name, { outcomes }]) => ({ name, ...countsOf(outcomes) }));
}

function placeIn(table: Table, name: string, overflow = name): Place {
  const key = table.size < MAX_NAMES || table.has(name) ? name : overflow;
  return getOrCreate(table, key, () => ({ outcomes: noOutcomes(), approved: new Set() }));
}

/** Which commands of a line are to blame for a prompt or denial: those that today's rules would stop, or else all. */
function culprits<Item extends { readonly call: Call }>(
  items: readonly Item[],
  outcome: Outcome,
  session: Session,
): readonly Item[] {
  if (items.length < 2) return items;
  const verdicts = items.map(({ call }) => session.decide(call).verdict);
  const denied = outcome === 'denied' ? items.filter((_, index) => verdicts[index] === 'deny') : [];
  const stopped = items.filter((_, index) => verdicts[index] !== 'allow');
  return [denied, stopped].find((some) => some.length > 0) ?? items;
}

export class Places {
  readonly folders: Table = new Map();
  readonly commands: Table = new Map();
  readonly tools: Table = new Map();
  private readonly files: readonly string[];
  private readonly partsOf: (line: string) => readonly { call: Call; name: string }[];

  constructor(snapshot: Snapshot, tasks: readonly Task[]) {
    const nameOf = commandNamer(snapshot, tasks);
    this.files = snapshot.files;
    this.partsOf = memoize((line) =>
      partsOf(line).map((part) => ({ call: { kind: 'bash', target: part.text }, name: nameOf(part) })),
    );
  }

  /** A call counts once in each place that it touches. Paths count from the root, or are absolute outside it. */
  add(calls: readonly Call[], outcome: Outcome, session: Session): void {
    if (outcome === 'allowed') return;
    const touched = new Set<Place>();
    const touch = (place: Place, approved: string | false = false): void => {
      touched.add(place);
      if (approved && outcome === 'approved') place.approved.add(approved);
    };
    for (const { kind, target } of calls) {
      if (isPathKind(kind)) {
        touch(placeIn(this.folders, this.folderOf(target)), kind !== 'read' && hasFile(this.files, target) && target);
      } else if (kind === 'bash') {
        const parts = culprits(this.partsOf(target), outcome, session);
        if (parts.length === 0) touch(placeIn(this.commands, OTHER_COMMAND));
        for (const { call, name } of parts) {
          const place = placeIn(this.commands, name, OTHER_COMMAND);
          touch(place, call.target === name && this.commands.has(name) && name);
        }
      } else {
        const name = kind === 'fetch' ? 'WebFetch' : /^[\w.-]{1,100}$/.test(target) ? target : OTHER_TOOL;
        touch(placeIn(this.tools, name, OTHER_TOOL));
      }
    }
    for (const { outcomes } of touched) outcomes[outcome]++;
  }

  /** The nearest folder that the repository has, so that no name comes from the log. */
  private folderOf(path: string): string {
    if (isAbsolute(path)) return OUTSIDE;
    const folders = foldersAbove(`${path}/`);
    return `${folders.findLast((folder) => hasFolder(this.files, folder)) ?? '.'}/`;
  }
}
