// An agent's hook can block or allow a call, so the scripts that it runs need guarding as its settings do.
import { PROGRAM_EXTENSIONS } from '../catalog/file-kinds.ts';
import type { AgentInfo } from '../model/manifest.ts';
import { realInside, type Snapshot } from '../model/snapshot.ts';
import { hasFile } from '../repo/listing.ts';
import { splitShell } from '../shell/split.ts';
import { isShellOperand, layersOf } from '../shell/wrappers.ts';
import { cachedFor, getOrCreate } from '../util/collections.ts';
import { extensionOf, joinPath, nameOf, parentOf, resolvePath } from '../util/paths.ts';
import { textOrEmpty } from './file-kind.ts';
import { importCandidates } from './imports.ts';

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
  return scriptsNamedBy(command, snapshot, agents, folder).filter((path) => hasFile(snapshot.files, path));
}

/** The same, with those that do not exist. */
export function scriptsNamedBy(
  command: string,
  snapshot: Snapshot,
  agents: readonly AgentInfo[],
  folder = '',
): string[] {
  const variables = agents.flatMap(({ manifest }) => manifest.projectVariable ?? []);
  const local = variables
    .reduce((text, name) => text.replace(new RegExp(String.raw`\$\{?${name}(:-[^}]*)?\}?`, 'g'), '.'), command)
    .replace(/\$\(git rev-parse --show-toplevel\)|\$\{?PWD\}?/g, '.');
  const scripts = splitShell(local).commands.flatMap(({ words }) => {
    const [program = '', ...args] = (layersOf(words).at(-1) ?? []).map(({ value }) => value);
    const inner = args[args.findIndex((arg) => /^-\w*c$/.test(arg)) + 1];
    if (/^(ba|z)?sh$/.test(nameOf(program)) && inner !== undefined && inner !== args[0])
      return scriptsNamedBy(inner, snapshot, agents, folder);
    const script = scriptOf(program, args);
    const real = script && realInside(snapshot, resolvePath(resolvePath(snapshot.root, folder), script));
    return real ? [real] : [];
  });
  return [...new Set(scripts)];
}

/** A local MCP server is listed among the hooks, since it too runs unasked. */
export function isServer({ event }: { readonly event: string }): boolean {
  return /^mcp(_s|S)ervers\./.test(event);
}

/** Ways to write "the folder of this script", and any variable that starts a path. */
const FOLDER_PREFIX = /(?:\$\((?:cd |dirname )[^\n]{0,200}?\)+|\$\{[^}\n]{1,100}\}|\$\w+)"?\//g;

const CASE_LABEL = /^[^(]*\)/;

/** The commands of a shell script, with a computed folder read as `./`. A variable that names a script counts as sourcing it. */
function shellLines(text: string): string[] {
  return text.split(/\r?\n/).flatMap((line) => {
    if (!/[./]|source/.test(line) || /^\s*#/.test(line)) return [];
    return line
      .replace(CASE_LABEL, '')
      .replace(FOLDER_PREFIX, './')
      .replaceAll('"', '')
      .replace(/^\s*(?:local |readonly |export )?\w+=(\S+\.(?:ba)?sh)\s*$/, '. $1')
      .split(/\$\(|[;&|)]/)
      .map((command) => command.replace(/^(?:\s*(?:if|then|elif|else|do|while|!|\{)\s)+/, ''));
  });
}

/** A line of a list or a here-document can look like a command that runs a data file. */
function canRun(path: string): boolean {
  const extension = extensionOf(nameOf(path));
  return PROGRAM_EXTENSIONS.has(extension) || /^(|(ba|z)?sh|env|inc)$/.test(extension);
}

async function helpersOf(
  path: string,
  snapshot: Snapshot,
  agents: readonly AgentInfo[],
  folder: string,
): Promise<string[]> {
  const [text, own] = [await textOrEmpty(snapshot, path), parentOf(path)];
  const imported = importCandidates(path, text).flatMap((name) => realInside(snapshot, joinPath(own, name)) ?? []);
  const isShell = /\.(ba|z)?sh$/.test(path) || /^#!.*\b(ba|z)?sh\b/.test(text);
  const run = [...new Set(isShell ? shellLines(text) : [])].flatMap((line) =>
    [own, folder].flatMap((start) => scriptsRunBy(line, snapshot, agents, start)),
  );
  return [...imported.filter((each) => hasFile(snapshot.files, each)), ...run.filter(canRun)];
}

/** Many hooks share their helpers. */
const knownHelpers = cachedFor((_: Snapshot) => new Map<string, Promise<string[]>>());

/** The scripts that a hook's command runs, and all that those source, run or import in turn. */
export async function filesRunBy(
  command: string,
  snapshot: Snapshot,
  agents: readonly AgentInfo[],
  folder = '',
): Promise<string[]> {
  const found = new Set(scriptsRunBy(command, snapshot, agents, folder));
  for (const path of found) {
    const helpers = getOrCreate(knownHelpers(snapshot), `${folder}\0${path}`, () =>
      helpersOf(path, snapshot, agents, folder),
    );
    for (const helper of await helpers) found.add(helper);
  }
  return [...found];
}
