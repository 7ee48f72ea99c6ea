// What may be shown of a command: its program, and after it only words that the catalog or the repository knows.
import { CHECK_TOOLS, EVERYDAY_COMMANDS } from '../catalog/daily-commands.ts';
import { RISKY_COMMANDS } from '../catalog/risky-commands.ts';
import { classify, launchedBy, programOf } from '../facts/tasks/classify.ts';
import type { Task } from '../facts/tasks/runner.ts';
import type { Snapshot } from '../model/snapshot.ts';
import { hasFile } from '../repo/listing.ts';
import { type SimpleCommand, splitShell } from '../shell/split.ts';
import { PermsError } from '../util/errors.ts';

export const OTHER_COMMAND = '(other commands)';

const PROGRAM = /^[A-Za-z][\w.+-]{0,29}$/;
const INSTALLED = /^(\/usr(\/local)?|\/opt\/homebrew|)\/s?bin\/[^/]+$|(^|\/)(node_modules\/\.bin|\.?venv\/bin)\/[^/]+$/;
const LONGEST_NAME = 5;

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

export function commandNamer({ files }: Snapshot, tasks: readonly Task[]): (command: SimpleCommand) => string {
  const known = new Set([
    ...EVERYDAY_COMMANDS,
    ...RISKY_COMMANDS.map(({ words }) => words.join(' ')),
    ...CHECK_TOOLS.map(({ words }) => words.join(' ')),
    ...taskLines(tasks),
  ]);
  const knownStart = (argv: readonly string[]): string | undefined =>
    argv
      .slice(0, LONGEST_NAME)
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
