import { type SimpleCommand, splitShell } from '../../shell/split.ts';
import type { ShellWord } from '../../shell/word.ts';
import { joinPath, parentOf } from '../../util/paths.ts';
import { type Body, MAX_SCRIPT_LENGTH, type TaskFiles } from './runner.ts';

export interface PlacedCommand {
  readonly argv: readonly string[];
  readonly folder: string;
}

const MAX_VALUE_LENGTH = 2000;

/** The commands in one piece of shell text, with plain variables filled in and `cd` followed. */
export function commandsIn(
  files: TaskFiles,
  body: Body,
  line: string,
): { commands: PlacedCommand[]; error?: string | undefined } {
  const { commands, error } = splitShell(line, MAX_SCRIPT_LENGTH);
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
