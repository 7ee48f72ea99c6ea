// What a command line needs from a sandbox, through the tasks and scripts that it runs.

import { NETWORK_COMMANDS, REWRITING_COMMANDS, SOCKET_COMMANDS } from '../catalog/build-tools.ts';
import { SECRET_FILE_NAMES, secretKind } from '../catalog/secrets.ts';
import type { Need } from '../model/builds.ts';
import type { Snapshot } from '../model/snapshot.ts';
import { words } from '../patterns/names.ts';
import { filesNamed } from '../repo/listing.ts';
import { splitShell } from '../shell/split.ts';
import { isInside, joinPath, nameOf, relativeInside, resolvePath } from '../util/paths.ts';
import { findToolProjects, foldersUpFrom, type ToolProject } from './builds.ts';
import { launchedBy } from './tasks/classify.ts';
import type { PlacedCommand } from './tasks/index.ts';
import { follow } from './tasks/index.ts';

const GIT_WRITES = words('add am checkout cherry-pick commit gc merge mv rebase reset restore revert rm switch');
const GIT_LIST_OPTION = /^(-[alrvn]+|--(list|all|remotes|show-current|(no-)?(contains|merged)|points-at)(=.*)?)$/;

function hasOption(argv: readonly string[], options = ''): boolean {
  return words(options).some((option) => argv.some((word) => word === option || word.startsWith(`${option}=`)));
}

function operandsOf(argv: readonly string[]): string[] {
  const isValue = (index: number): boolean => /^-[Cc]$/.test(argv[index - 1] ?? '') && nameOf(argv[0] ?? '') === 'git';
  return argv.filter((word, index) => index > 0 && !/^[-+]/.test(word) && !isValue(index));
}

/** The first command of a comma-separated list that `argv` runs. Its options may be anywhere in `argv`. */
function commandAmong(list: string, argv: readonly string[]): string | undefined {
  const operands = operandsOf(argv);
  return list.split(/,\s+/).find((command) => {
    const [program, ...rest] = command.split(' ');
    if (program !== nameOf(argv[0] ?? '')) return false;
    return rest.every((word, index) => (word.startsWith('-') ? argv.includes(word) : operands[index] === word));
  });
}

/** Where under `.git` a git command writes. Undefined where it only reads. */
function gitWrite(argv: readonly string[]): string | undefined {
  const [subcommand = '', first, second] = operandsOf(argv);
  switch (subcommand) {
    case 'config': {
      const isRead = /^(get|list)$/.test(first ?? '') || argv.some((word) => word.startsWith('--get'));
      return (second || hasOption(argv, '--unset')) && !isRead ? '.git/config' : undefined;
    }
    case 'remote':
      return /^(add|remove|rm|rename|set-url)$/.test(first ?? '') ? '.git/config' : undefined;
    case 'branch':
    case 'tag':
      if (subcommand === 'branch' && hasOption(argv, '-m -M --move -u --set-upstream-to --track')) return '.git/config';
      return first && !argv.some((word) => GIT_LIST_OPTION.test(word) && !(subcommand === 'tag' && word === '-a'))
        ? '.git/index'
        : undefined;
    case 'stash':
    case 'worktree':
      return first === 'list' || first === 'show' ? undefined : '.git/index';
    default:
      return GIT_WRITES.includes(subcommand) ? '.git/index' : undefined;
  }
}

function gitNeeds({ root, files }: Snapshot, argv: readonly string[]): Need[] {
  const [subcommand, first] = operandsOf(argv);
  const command = `git ${subcommand}`;
  const written = gitWrite(argv);
  const readsAll =
    (subcommand === 'add' && hasOption(argv, '. -A --all -u')) ||
    (subcommand === 'commit' && hasOption(argv, '-a -am --all')) ||
    (subcommand === 'diff' && !first && !hasOption(argv, '--cached --staged'));
  const secrets = readsAll ? filesNamed(files, SECRET_FILE_NAMES).filter(secretKind) : [];
  return [
    ...(written ? [{ kind: 'git', command, certain: true, path: resolvePath(root, written) } as const] : []),
    ...secrets.map((path): Need => ({ kind: 'tracked-file', command, certain: false, path: resolvePath(root, path) })),
  ];
}

/** Vite takes the nearest `node_modules` that exists. */
function locateOutput({ root, kindOf }: Snapshot, path: string): string {
  const [, folder = '', rest] = /^(?:(.*)\/)?(node_modules\/.*)$/.exec(path) ?? [];
  const owner = rest && foldersUpFrom(folder).find((each) => kindOf(resolvePath(root, joinPath(each, 'node_modules'))));
  return resolvePath(root, rest && owner !== undefined ? joinPath(owner, rest) : path);
}

function toolNeeds(snapshot: Snapshot, project: ToolProject, argv: readonly string[], line: string): Need[] {
  const { tool, folder, outputs, envFiles } = project;
  const command = tool.commands && commandAmong(tool.commands, argv);
  if (!command || hasOption(argv, tool.unless)) return [];
  const locate = (path: string, from = folder): string => resolvePath(snapshot.root, joinPath(from, path));
  const { creates } = tool;
  const isCreating = creates && !foldersUpFrom(folder).some((each) => snapshot.kindOf(locate(creates, each)));
  const base = { command, certain: true };
  return [
    ...(tool.listens ? [{ ...base, kind: 'socket' } as const] : []),
    ...envFiles.map((path): Need => ({ ...base, kind: 'env-file', path: locate(path, '') })),
    ...(tool.caches ?? []).flatMap(({ variable, usual }): Need[] => {
      if (!usual || line.includes(`${variable}=`)) return [];
      const places = words(usual).map((path) => (path.startsWith('~/') ? path : locate(path)));
      return [{ ...base, kind: 'cache', variable, usual: places }];
    }),
    ...outputs.map((path): Need => ({ ...base, kind: 'output', path: locateOutput(snapshot, path) })),
    ...(isCreating ? [{ ...base, kind: 'files', path: locate(creates) } as const] : []),
  ];
}

/** Of each tool's projects, those that a command in this folder works on. */
function projectsFor(projects: readonly ToolProject[], folder: string): ToolProject[] {
  const around = projects.filter((each) => isInside(each.folder, folder));
  const nearest = around.filter(
    (each) => !around.some(({ tool, folder: other }) => tool === each.tool && other.length > each.folder.length),
  );
  const below = projects.filter(
    (each) => each.tool.buildsSubfolders && each.folder !== folder && isInside(folder, each.folder),
  );
  return [...nearest, ...below];
}

/** It names one file, with nothing for the shell to expand, and is no device such as `/dev/null`. */
function isPlainPath(word: string): boolean {
  return !/^~|[$`*?{]|^\/dev\//.test(word);
}

/** The files that a line redirects to. After a `cd` their folder is unknown, so later ones are left out. */
function redirectNeeds({ root }: Snapshot, line: string, folder: string): Need[] {
  const { commands } = splitShell(line);
  const firstCd = commands.findIndex((command) => /^(cd|pushd)$/.test(command.words[0]?.value ?? ''));
  return (firstCd < 0 ? commands : commands.slice(0, firstCd))
    .flatMap(({ redirects }) => redirects)
    .filter(({ kind, target }) => kind === 'write' && target.literal && isPlainPath(target.value))
    .map(({ operator, target }) => ({
      kind: 'files',
      command: operator,
      certain: true,
      path: resolvePath(resolvePath(root, folder), target.value),
    }));
}

function fileNeeds({ root, kindOf }: Snapshot, { argv, folder }: PlacedCommand, jobsFolder: () => string): Need[] {
  const here = resolvePath(root, folder);
  const files = (command: string, path: string, certain = false): Need => ({ kind: 'files', command, path, certain });
  if (commandAmong('perms cap run', argv) && !hasOption(argv, '--dry-run'))
    return [files('perms cap run', jobsFolder(), true)];
  const remover = commandAmong('rm, rimraf', argv);
  if (remover) {
    const paths = operandsOf(argv).map((path) => resolvePath(here, path));
    // Deleting a file needs write access to its folder.
    return paths.filter((path) => kindOf(path)).map((path) => files(remover, resolvePath(path, '..'), true));
  }
  const reader = commandAmong('cat, head, tail, less, source', argv);
  if (reader) {
    const paths = operandsOf(argv).map((path) => resolvePath(here, path));
    return paths
      .filter((path) => kindOf(path))
      .map((path) => ({ kind: 'input', command: reader, path, certain: true }));
  }
  const creator = commandAmong('touch, mkdir, tee', argv);
  if (creator) {
    const paths = operandsOf(argv).filter(isPlainPath);
    return paths
      .map((path) => resolvePath(here, path))
      .flatMap((path) => (kindOf(path) === 'folder' ? [] : files(creator, path, true)));
  }
  if (commandAmong('vitest --coverage, jest --coverage', argv))
    return [files(`${nameOf(argv[0] ?? '')} --coverage`, resolvePath(here, 'coverage'))];
  // Without `-o`, Go puts the program of a single main package in the current folder.
  if (commandAmong('go build', argv) && !hasOption(argv, '-o') && !argv.some((word) => word.endsWith('...')))
    return [files('go build', here)];
  const rewriter = commandAmong(REWRITING_COMMANDS, argv);
  if (!rewriter || hasOption(argv, '--check --diff --staged') || commandAmong('git checkout -b, git switch -c', argv))
    return [];
  const named = operandsOf(argv)
    .map((path) => resolvePath(here, path))
    .filter((path) => kindOf(path));
  return (named.length > 0 ? named : [here]).map((path) => files(rewriter, path));
}

function needsOf(
  snapshot: Snapshot,
  projects: readonly ToolProject[],
  placed: PlacedCommand,
  line: string,
  jobsFolder: () => string,
): Need[] {
  const { argv, folder } = placed;
  if (hasOption(argv, '--help --version')) return [];
  const network = !hasOption(argv, '--offline') && commandAmong(NETWORK_COMMANDS, argv);
  const socket = commandAmong(SOCKET_COMMANDS, argv);
  const isOurGit = nameOf(argv[0] ?? '') === 'git' && !leavesRepository(snapshot, placed);
  return [
    ...(network ? [{ kind: 'network', command: network, certain: true } as const] : []),
    ...(socket ? [{ kind: 'socket', command: socket, certain: true } as const] : []),
    ...(isOurGit ? gitNeeds(snapshot, argv) : []),
    ...projectsFor(projects, folder).flatMap((project) => toolNeeds(snapshot, project, argv, line)),
    ...fileNeeds(snapshot, placed, jobsFolder),
  ];
}

function leavesRepository({ root }: Snapshot, { argv, folder }: PlacedCommand): boolean {
  const target = argv[1] === '-C' ? argv[2] : undefined;
  return target !== undefined && relativeInside(root, resolvePath(resolvePath(root, folder), target)) === undefined;
}

/**
 * The known needs of a line that is typed in `folder`. A program that the catalog lacks has none. `jobsFolder` gives
 * the place of the ledgers of `perms cap`.
 */
export async function commandNeeds(
  snapshot: Snapshot,
  line: string,
  folder: string,
  jobsFolder: () => string,
): Promise<Need[]> {
  const [projects, { placed }] = await Promise.all([findToolProjects(snapshot), follow(snapshot, line, folder)]);
  const ofCommands = placed.flatMap((command) =>
    launchedBy(command.argv).flatMap((argv) => needsOf(snapshot, projects, { ...command, argv }, line, jobsFolder)),
  );
  return [...ofCommands, ...redirectNeeds(snapshot, line, folder)];
}
