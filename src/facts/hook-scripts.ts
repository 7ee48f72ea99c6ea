import { PROGRAM_EXTENSIONS } from '../catalog/file-kinds.ts';
import { realInside, type Snapshot } from '../model/snapshot.ts';
import { hasFile } from '../repo/listing.ts';
import { splitShell } from '../shell/split.ts';
import { isShellOperand, layersOf } from '../shell/wrappers.ts';
import { extensionOf, nameOf, resolvePath } from '../util/paths.ts';

const PROJECT_FOLDER = /\$\{?CLAUDE_PROJECT_DIR(:-[^}]*)?\}?|\$\(git rev-parse --show-toplevel\)|\$\{?PWD\}?/g;

/** The repository's files that a hook's command runs, when the agent starts in `folder`. */
export function scriptsRunBy(command: string, snapshot: Snapshot, folder = ''): string[] {
  const start = resolvePath(snapshot.root, folder);
  const scripts = splitShell(command.replace(PROJECT_FOLDER, '.')).commands.flatMap(({ words }) => {
    const [program, ...args] = (layersOf(words).at(-1) ?? []).map(({ value }) => value);
    const inner = args[args.findIndex((arg) => /^-\w*c$/.test(arg)) + 1];
    if (/^(ba|z)?sh$/.test(nameOf(program ?? '')) && inner !== undefined && inner !== args[0])
      return scriptsRunBy(inner, snapshot, folder);
    // After the script come its arguments, which may be the very files that the agent is meant to edit.
    const isShell = /^((ba|z)?sh|source|\.)$/.test(nameOf(program ?? ''));
    const script = args.find((arg, index) =>
      isShell ? isShellOperand(args, index) : PROGRAM_EXTENSIONS.has(extensionOf(nameOf(arg))),
    );
    const isRunner =
      isShell ||
      /^(node|deno|bun|tsx|ts-node|npx|pnpm|uvx?|python[\d.]*|ruby|perl|php|pwsh|go)$/.test(nameOf(program ?? ''));
    const path = isRunner ? script : program?.includes('/') ? program : undefined;
    const real = path && realInside(snapshot, resolvePath(start, path));
    return real && hasFile(snapshot.files, real) ? [real] : [];
  });
  return [...new Set(scripts)];
}
