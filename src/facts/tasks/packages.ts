// Scripts in package.json, and the tools that run several of them.
import { matchesWildcard, starPattern } from '../../patterns/wildcard.ts';
import { commandLine, shellQuote } from '../../shell/word.ts';
import { type Arguments, allOptions, hasOption, leadingOptions, valuesOf } from '../../shell/wrappers.ts';
import { PermsError } from '../../util/errors.ts';
import { itemsOf, type JsonNode, nodeAt, parseJson, propertiesOf } from '../../util/json-tree.ts';
import { isInside, nameOf, parentOf } from '../../util/paths.ts';
import { programOf } from './classify.ts';
import { type Body, isOwnFile, type Runner, relativeFolder, type Task, type TaskFiles, unreadBody } from './runner.ts';

const MANIFEST = 'package.json';
const FOLDER_OPTIONS = '--prefix -C --dir --cwd';
const RUN = ['run', 'run-script'];
const NPM_SHORTCUTS = ['test', 'start', 'stop', 'restart'];
const INSTALL_SCRIPTS = ['install', 'prepare'];
/** The scripts that a manager's own subcommand runs. */
const LIFECYCLES = new Map([
  ...['install', 'i', 'ci'].map((name): [string, string[]] => [name, INSTALL_SCRIPTS]),
  ['version', ['version']],
  ['pack', ['pack', 'prepare']],
  ['publish', ['prepublishOnly', 'pack', 'prepare', 'publish']],
]);

/** The scripts that match, each between its `pre` and `post` hooks. */
async function scriptsOf(files: TaskFiles, file: string, pattern: string, args: readonly string[]): Promise<Body[]> {
  const manifest = await files.parse(file, parseManifest);
  if (manifest instanceof PermsError) return [unreadBody(file, manifest)];
  if (!manifest) return [];
  const wildcard = starPattern(pattern);
  const steps = (name: string): number => (pattern.includes('**') ? 0 : name.split(':').length);
  const names = pattern.includes('*')
    ? [...manifest.scripts.keys()].filter((name) => steps(name) === steps(pattern) && matchesWildcard(wildcard, name))
    : [pattern];
  return names.flatMap((main) =>
    [`pre${main}`, main, `post${main}`].flatMap((name) =>
      (manifest.scripts.get(name) ?? []).map((line) => ({
        name,
        file,
        folder: parentOf(file),
        lines: [name === main && args.length > 0 ? `${line} ${commandLine(args)}` : line],
      })),
    ),
  );
}

/** The packages below `top` that the filters choose. A filter that follows the dependency graph may choose any. */
async function workspaces(files: TaskFiles, top: string, filters: readonly string[]): Promise<string[]> {
  const mayMatchAny = filters.length === 0 || filters.some((filter) => /\.\.\.|[![{^]/.test(filter));
  const wildcards = filters.map((filter) => starPattern(filter.replace(/^\.\/|\/$/g, '')));
  const chosen: string[] = [];
  for (const file of files.named(MANIFEST)) {
    if (parentOf(file) === top || !(mayMatchAny ? isOwnFile(top, file) : isInside(top, file))) continue;
    const manifest = mayMatchAny ? undefined : await files.parse(file, parseManifest);
    const name = manifest instanceof PermsError ? '' : (manifest?.name ?? '');
    const names = [name, nameOf(name), parentOf(file).slice(top === '' ? 0 : top.length + 1)];
    if (mayMatchAny || wildcards.some((wildcard) => names.some((each) => matchesWildcard(wildcard, each))))
      chosen.push(file);
  }
  return chosen;
}

async function inEach(
  files: TaskFiles,
  manifests: readonly string[],
  names: readonly string[],
  args: readonly string[] = [],
): Promise<Body[]> {
  const bodies: Body[][] = [];
  for (const file of manifests) for (const name of names) bodies.push(await scriptsOf(files, file, name, args));
  return bodies.flat();
}

function managerArguments(program: string, args: readonly string[]): Arguments {
  if (program === 'npm') return allOptions(args, `${FOLDER_OPTIONS} -w --workspace --loglevel`);
  const valued = `${FOLDER_OPTIONS} -F --filter --include --exclude --from`;
  const first = leadingOptions(args, valued);
  const [word = '', next = '', ...after] = first.rest;
  const within = (option: [string, string], rest: readonly string[]): Arguments => {
    const inner = leadingOptions(rest, valued);
    return { options: [...first.options, option, ...inner.options], rest: inner.rest };
  };
  if (word === 'workspace') return within(['--filter', next], after);
  if (word === 'workspaces') return within(['-r', ''], next === 'foreach' ? after : [next, ...after]);
  if (!RUN.includes(word)) return first;
  const inner = within(['', ''], first.rest.slice(1));
  return { ...inner, rest: [word, ...inner.rest] };
}

async function byManager(files: TaskFiles, program: string, args: readonly string[], from: string): Promise<Body[]> {
  const parsed = managerArguments(program, args);
  const folder = files.locate(from, valuesOf(parsed, FOLDER_OPTIONS).at(-1) ?? '.');
  if (folder === undefined) return [];
  const own = files.nearest(folder, [MANIFEST]);
  const filters = valuesOf(parsed, program === 'npm' ? '-w --workspace' : '-F --filter');
  const runsInWorkspaces = filters.length > 0 || hasOption(parsed, '-r --recursive --workspaces -ws');
  const manifests = runsInWorkspaces ? await workspaces(files, folder, filters) : own ? [own] : [];
  const isBareYarn = program === 'yarn' && !hasOption(parsed, '-v --version -h --help');
  const [first = isBareYarn ? 'install' : '', ...others] = parsed.rest;
  const isRun = RUN.includes(first);
  const lifecycle = isRun ? undefined : LIFECYCLES.get(first);
  if (lifecycle) {
    const skips =
      args.includes('--ignore-scripts') ||
      (lifecycle === INSTALL_SCRIPTS && others.some((word) => !word.startsWith('-')));
    return skips ? [] : inEach(files, manifests, lifecycle);
  }
  if (!isRun && (program === 'npm' ? !NPM_SHORTCUTS.includes(first) : program === 'bun' && first === 'test')) return [];
  const [name, ...passed] = isRun ? others : parsed.rest;
  if (name === undefined) return [];
  const bodies = await inEach(files, manifests, [name], passed[0] === '--' ? passed.slice(1) : passed);
  if (bodies.length > 0 || program === 'npm') return bodies;
  // With no such script, the other managers run the program or file of that name.
  const line = commandLine(program === 'bun' && /\.[cm]?[jt]s$/.test(name) ? ['node', name] : [name, ...passed]);
  return /^(add|update|remove|exec|dlx|x|why|list|info)$/.test(name)
    ? []
    : [{ name: '', file: own ?? '', folder, lines: [line] }];
}

async function resolve(files: TaskFiles, [word, ...args]: readonly string[], folder: string): Promise<Body[]> {
  const program = programOf(word);
  if (/^(npm|pnpm|yarn|bun)$/.test(program)) return byManager(files, program, args, folder);
  if (program === 'node' && args[0] === '--run') return byManager(files, 'npm', ['run', ...args.slice(1)], folder);
  if (/^(npm-run-all2?|run-s|run-p)$/.test(program)) {
    const own = files.nearest(folder, [MANIFEST]);
    const names = allOptions(args).rest.map((task) => task.split(' ')[0] ?? '');
    return inEach(files, own ? [own] : [], names);
  }
  if (program === 'concurrently') {
    const { rest } = allOptions(args, '-n --names -c --prefix-colors -p --prefix -s --success -m');
    const lines = rest.map((line) =>
      line.replace(/^(npm|pnpm|yarn|bun):(\S+)/, (_, by, name) => `${by} run ${shellQuote(name.replace('*', '**'))}`),
    );
    return [{ name: '', file: '', folder, lines }];
  }
  if (program !== 'turbo' && program !== 'lerna') return [];
  const parsed = allOptions(args, '-F --filter --scope --concurrency');
  if (hasOption(parsed, '--dry --dry-run')) return [];
  const config = files.nearest(folder, [`${program}.json`]);
  const top = config === undefined ? folder : parentOf(config);
  const names = new Set(parsed.rest.filter((name) => name !== 'run'));
  const needs = program === 'turbo' && config ? await files.parse(config, parseTurbo) : undefined;
  if (needs instanceof PermsError) return [unreadBody(config ?? '', needs)];
  for (const name of names) for (const need of needs?.get(name) ?? []) names.add(need);
  return inEach(files, await workspaces(files, top, valuesOf(parsed, '-F --filter --scope')), [...names]);
}

function invocationsOf(script: string, relative: string, workspace: string | undefined): string[] {
  const name = shellQuote(script);
  const short = LIFECYCLES.has(script) ? [] : [`pnpm ${name}`, `yarn ${name}`];
  const here = [
    `npm run ${name}`,
    ...(NPM_SHORTCUTS.includes(script) ? [`npm ${name}`] : []),
    ...short,
    ...['pnpm run', 'yarn run', 'bun run', 'npm run-script'].map((runner) => `${runner} ${name}`),
  ];
  if (relative === '') return here;
  return [
    ...here.map((line) => `cd ${relative} && ${line}`),
    `npm --prefix ${relative} run ${name}`,
    `pnpm -C ${relative} run ${name}`,
    ...(workspace === undefined
      ? []
      : [`pnpm --filter ${workspace} run ${name}`, `yarn workspace ${workspace} run ${name}`]),
  ];
}

export const packageScripts: Runner = {
  resolve,
  async list(files, folder): Promise<Task[]> {
    const tasks: Task[] = [];
    for (const file of files.named(MANIFEST).filter((path) => isOwnFile(folder, path))) {
      const manifest = await files.parse(file, parseManifest);
      if (!manifest || manifest instanceof PermsError) continue;
      const workspace = manifest.name && shellQuote(manifest.name);
      for (const name of manifest.scripts.keys()) {
        tasks.push({ name, file, invocations: invocationsOf(name, relativeFolder(folder, file), workspace) });
      }
    }
    return tasks;
  },
};

/** A `package.json` or `composer.json`. */
export interface Manifest {
  readonly name: string | undefined;
  readonly scripts: ReadonlyMap<string, readonly string[]>;
}

function treeOf(text: string, path: string): JsonNode | undefined {
  const { tree, errors } = parseJson({ path, text }, 'jsonc');
  if (errors.length > 0) throw new PermsError(`${path} is not valid JSON`);
  return tree;
}

export function parseManifest(text: string, path: string): Manifest {
  const tree = treeOf(text, path);
  const name: unknown = nodeAt(tree, ['name'])?.value;
  const scripts = propertiesOf(nodeAt(tree, ['scripts'])).map(({ name: script, value }): [string, string[]] => [
    script,
    [value, ...itemsOf(value)].filter(({ type }) => type === 'string').map((node) => node.value),
  ]);
  return { name: typeof name === 'string' ? name : undefined, scripts: new Map(scripts) };
}

/** What each task of a `turbo.json` depends on, in whichever package. */
function parseTurbo(text: string, path: string): Map<string, string[]> {
  const tree = treeOf(text, path);
  const bare = (task: string): string => task.replace(/^\^|^.*#/, '');
  const needs = new Map<string, string[]>();
  for (const { name, value } of propertiesOf(nodeAt(tree, ['tasks']) ?? nodeAt(tree, ['pipeline']))) {
    const own = itemsOf(nodeAt(value, ['dependsOn'])).map((node) => bare(String(node.value)));
    needs.set(bare(name), [...(needs.get(bare(name)) ?? []), ...own]);
  }
  return needs;
}
