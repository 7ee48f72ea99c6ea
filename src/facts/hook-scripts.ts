// An agent's hook can block or allow a call, so the scripts that it runs need guarding as its settings do.
import { PROGRAM_EXTENSIONS } from '../catalog/file-kinds.ts';
import type { AgentInfo } from '../model/manifest.ts';
import { realInside, type Snapshot } from '../model/snapshot.ts';
import { hasFile } from '../repo/listing.ts';
import { splitShell } from '../shell/split.ts';
import { isShellOperand, layersOf } from '../shell/wrappers.ts';
import { extensionOf, nameOf, resolvePath } from '../util/paths.ts';

const SHELL = /^((ba|z)?sh|source|\.)$/;
const INTERPRETER = /^(node|deno|bun|tsx|ts-node|npx|pnpm|uvx?|python[\d.]*|ruby|perl|php|pwsh|go)$/;

/** The script that a command runs. Its arguments do not count, as they may be files that the agent is meant to edit. */
function scriptOf(program: string, args: readonly string[]): string | undefined {
  if (SHELL.test(nameOf(program))) return args.find((_, index) => isShellOperand(args, index));
  if (INTERPRETER.test(nameOf(program))) return args.find((arg) => PROGRAM_EXTENSIONS.has(extensionOf(nameOf(arg))));
  return program.includes('/') ? program : undefined;
}

/** The repository's files that a hook's command runs, when one of the agents starts in `folder`. */
export function scriptsRunBy(command: string, snapshot: Snapshot, agents: readonly AgentInfo[], folder = ''): string[] {
  const variables = agents.flatMap(({ manifest }) => manifest.projectVariable ?? []);
  const local = variables
    .reduce((text, name) => text.replace(new RegExp(String.raw`\$\{?${name}(:-[^}]*)?\}?`, 'g'), '.'), command)
    .replace(/\$\(git rev-parse --show-toplevel\)|\$\{?PWD\}?/g, '.');
  const scripts = splitShell(local).commands.flatMap(({ words }) => {
    const [program = '', ...args] = (layersOf(words).at(-1) ?? []).map(({ value }) => value);
    const inner = args[args.findIndex((arg) => /^-\w*c$/.test(arg)) + 1];
    if (/^(ba|z)?sh$/.test(nameOf(program)) && inner !== undefined && inner !== args[0])
      return scriptsRunBy(inner, snapshot, agents, folder);
    const script = scriptOf(program, args);
    const real = script && realInside(snapshot, resolvePath(resolvePath(snapshot.root, folder), script));
    return real && hasFile(snapshot.files, real) ? [real] : [];
  });
  return [...new Set(scripts)];
}
