// Finds a repository's deploy files. The first pass goes by name, with the catalog. The second reads the files whose
// names are ambiguous. Then each folder that is mostly deploy files is denied whole, so that its new files are covered
// too.
import * as catalog from '../catalog/deploy.ts';
import {
  DOC_EXTENSIONS,
  DOC_FOLDERS,
  PROGRAM_EXTENSIONS,
  SHELL_EXTENSIONS,
  TEST_SUFFIX,
} from '../catalog/file-kinds.ts';
import type { Snapshot } from '../model/snapshot.ts';
import { nameIndex, nameSet, words } from '../patterns/names.ts';
import { filesIn, filesNamed } from '../repo/listing.ts';
import { getOrCreate, groupBy } from '../util/collections.ts';
import { extensionOf, nameOf, parentOf, perFolder } from '../util/paths.ts';
import { isNonProductionFolder, isTestName, textOrEmpty } from './file-kind.ts';
import { type GuardedPlace, type Match, placesOf, plainName } from './guard-places.ts';

/** How many files of ambiguous name are read, likeliest first. */
const MAX_READS = 80;
/** Only this much of each is searched. */
const HEAD_LENGTH = 16_384;

/** What is counted for each folder. `prose` is docs, and `config` is YAML and shell scripts. */
const COUNTED = ['all', 'code', 'prose', 'config', 'deploy'] as const;

interface Folder {
  readonly path: string;
  /** In lower case. */
  readonly name: string;
  readonly parent: Folder | undefined;
  readonly depth: number;
  /** In tests, docs, examples or the like. */
  readonly isNonProduction: boolean;
  readonly isInApplication: boolean;
  readonly hasDeployName: boolean;
  /** The tool that lists it under `folders`, and the tool whose marker file is in it. */
  readonly owner: catalog.DeployTool | undefined;
  marker?: catalog.DeployTool;
  /** The files in it, at any depth. */
  readonly count: Record<(typeof COUNTED)[number], number>;
}

/** A file that has to be read. `program` is the tool, such as CDK, whose code it may be. */
interface Ambiguous {
  readonly path: string;
  readonly folder: Folder;
  readonly program?: catalog.DeployTool;
}

interface DeployName {
  readonly tool: catalog.DeployTool;
  /** As the catalog has it. It may include a folder, as `config/deploy.rb` does. */
  readonly glob: string;
  readonly isMarker: boolean;
}

const NAMES = catalog.DEPLOY_TOOLS.flatMap((tool): DeployName[] => [
  ...words(tool.markers).map((glob) => ({ tool, glob, isMarker: true })),
  ...words(tool.files).map((glob) => ({ tool, glob, isMarker: false })),
]);
const NAMES_BY_FOLDER = new Map(
  Array.from(
    groupBy(NAMES, ({ glob }) => parentOf(glob)),
    ([folder, group]) => [folder, nameIndex(group.map((entry) => [nameOf(entry.glob), entry]))],
  ),
);
const OWNERS = new Map(catalog.DEPLOY_TOOLS.flatMap((tool) => words(tool.folders).map((folder) => [folder, tool])));
const AMBIGUOUS = catalog.DEPLOY_TOOLS.flatMap(({ what, ambiguous }) =>
  ambiguous ? { what, ...ambiguous, hasName: nameSet(words(ambiguous.files)) } : [],
);
const ALL_NAMES = [...NAMES.map(({ glob }) => glob), ...AMBIGUOUS.flatMap(({ files }) => words(files))].map(nameOf);

/** The catalog's entry for a file name, in a folder whose name is given in lower case. */
export function deployName(folderName: string, name: string): DeployName | undefined {
  return NAMES_BY_FOLDER.get(folderName)?.(name) ?? NAMES_BY_FOLDER.get('')?.(name);
}

/** The tool that a file of ambiguous name belongs to, going by its text. */
export function toolByText(path: string, text: string): string | undefined {
  return AMBIGUOUS.find((tool) => (tool.hasName(nameOf(path)) || tool.hasName(`/${path}`)) && tool.text.test(text))
    ?.what;
}

/** The deploy, CI and infrastructure files of a repository, in few patterns. */
export async function findDeployPlaces(snapshot: Snapshot): Promise<GuardedPlace[]> {
  const { folders, matches, ambiguous } = classifyByName(snapshot.files);
  const isUndecided = ({ folder }: Ambiguous): boolean => !nearest(folder, isDeployFolder);
  const likeliest = [...ambiguous, ...codeBelowMarkers(snapshot.files, folders, matches)]
    .filter(isUndecided)
    .sort((a, b) => +b.folder.hasDeployName - +a.folder.hasDeployName || a.folder.depth - b.folder.depth)
    .slice(0, MAX_READS);
  const texts = await Promise.all(likeliest.map(({ path }) => textOrEmpty(snapshot, path)));
  for (const [index, { path, folder, program }] of likeliest.entries()) {
    const head = (texts[index] ?? '').slice(0, HEAD_LENGTH);
    const what = program?.imports?.test(head) ? program.what : toolByText(path, head);
    if (what === undefined || matches.has(path)) continue;
    matches.set(path, { path, what });
    addToCounts(folder, 'deploy', 1);
    if (program) addToCounts(folder, 'code', -1);
  }

  const wholeFolders = [...folders.values()].filter(isDeployFolder).map(({ path, name, owner, marker }): Match => {
    const what = (owner ?? marker)?.what ?? commonestTool(filesIn(snapshot.files, path), matches);
    return { path, what, isFolder: true, namePattern: catalog.DEPLOY_FOLDERS.has(name) ? plainName(path) : undefined };
  });
  return placesOf([...wholeFolders, ...matches.values()], snapshot.files);
}

/** The one pass over all files, by name alone. */
function classifyByName(files: readonly string[]): {
  folders: Map<string, Folder>;
  matches: Map<string, Match>;
  ambiguous: Ambiguous[];
} {
  const folders = new Map<string, Folder>();
  const matches = new Map<string, Match>();
  const ambiguous: Ambiguous[] = [];
  const folderAt = (path: string): Folder =>
    getOrCreate(folders, path, () => describeFolder(path, path === '' ? undefined : folderAt(parentOf(path))));
  const candidates = filesNamed(files, ALL_NAMES).reverse();
  const placeOf = perFolder((path, nameStart) => ({ folder: folderAt(path), nameStart }));
  for (const path of files) {
    const { folder, nameStart } = placeOf(path);
    const name = path.slice(nameStart);
    const extension = extensionOf(name);
    const isProgram = PROGRAM_EXTENSIONS.has(extension);
    const isProse = !isProgram && DOC_EXTENSIONS.has(extension);
    // Both lists are sorted, so only the next candidate can be this file.
    const isNamed = candidates.at(-1) === path;
    if (isNamed) candidates.pop();
    const isCandidate = isNamed && !isProse;
    const known = isCandidate ? deployName(folder.name, name) : undefined;
    folder.count.all++;
    // `Dockerfile.*` is not meant to match `dockerfile.go`.
    if (known && !(isProgram && known.glob.endsWith('*')) && isDeployFile(name, folder, known)) {
      const namePattern =
        extension && /^\*\.\w+$/.test(known.glob) ? `*${name.slice(name.lastIndexOf('.'))}` : plainName(name);
      matches.set(path, {
        path,
        what: known.tool.what,
        namePattern: known.glob.includes('/') ? undefined : namePattern,
      });
      folder.count.deploy++;
      if (known.isMarker) markedBy(folder, known).marker ??= known.tool;
      continue;
    }
    if (isProse) folder.count.prose++;
    else if (isProgram || catalog.CONTENT_EXTENSIONS.has(extension)) folder.count.code++;
    else if (!folder.isNonProduction && (/^ya?ml$/.test(extension) || SHELL_EXTENSIONS.has(extension)))
      folder.count.config++;
    if (folder.isNonProduction) continue;
    const isAmbiguous =
      isCandidate && AMBIGUOUS.some(({ hasName }) => hasName(name) || (path === name && hasName(`/${name}`)));
    if (isAmbiguous && name[0] !== '.' && !isTest(name)) ambiguous.push({ path, folder });
  }

  for (const { parent, count } of [...folders.values()].reverse()) {
    if (parent) for (const kind of COUNTED) parent.count[kind] += count[kind];
  }
  return { folders, matches, ambiguous };
}

function describeFolder(path: string, parent: Folder | undefined): Folder {
  const written = nameOf(path);
  const name = written.toLowerCase();
  const isEnvironment = name === 'test' && catalog.ENVIRONMENT_FOLDERS.has(parent?.name ?? '');
  // `deploy/templates` has deploy files. Any other `templates` is probably scaffolding for other projects.
  const isLookAlike = catalog.LOOK_ALIKE_FOLDERS.has(name) && !parent?.hasDeployName;
  const isNonProduction =
    parent?.isNonProduction === true || isLookAlike || (isNonProductionFolder(written) && !isEnvironment);
  return {
    path,
    name,
    parent,
    depth: parent ? parent.depth + 1 : 0,
    isNonProduction,
    isInApplication: parent !== undefined && (parent.isInApplication || catalog.APPLICATION_FOLDERS.has(parent.name)),
    hasDeployName: parent?.hasDeployName === true || catalog.DEPLOY_FOLDERS.has(name),
    owner: isNonProduction
      ? undefined
      : (OWNERS.get(`/${path.toLowerCase()}`) ?? OWNERS.get(name) ?? OWNERS.get(`${parent?.name}/${name}`)),
    count: { all: 0, code: 0, prose: 0, config: 0, deploy: 0 },
  };
}

function isTest(name: string): boolean {
  return isTestName(name) || TEST_SUFFIX.test(name) || /^test[-_]/.test(name);
}

/** Whether a file with a deploy file's name is one, given where it is. */
function isDeployFile(name: string, folder: Folder, { tool, glob }: DeployName): boolean {
  if (folder.isNonProduction) {
    const site = glob.includes('/') ? folder.parent : folder;
    return tool.servesDocs === true && DOC_FOLDERS.has(site?.name ?? '') && !site?.parent?.isNonProduction;
  }
  const extension = extensionOf(name);
  if (PROGRAM_EXTENSIONS.has(extension)) return !folder.isInApplication && !isTest(name);
  return !(SHELL_EXTENSIONS.has(extension) && isTest(name));
}

/** The folder that a marker marks. For Ansible's `tasks/main.yml` that is the role, one folder up. */
function markedBy(folder: Folder, { glob }: DeployName): Folder {
  return (glob.startsWith('tasks/') && folder.parent) || folder;
}

/** Whether the folder is denied whole, and not file by file. */
function isDeployFolder({ name, depth, count, owner, marker, isNonProduction, isInApplication }: Folder): boolean {
  // A nested `config/deploy` may be a package of the application.
  if (owner) return !isInApplication || count.code === 0;
  if (depth === 0 || (isNonProduction && !marker) || catalog.GENERAL_FOLDERS.has(name)) return false;
  const isNamed = catalog.DEPLOY_FOLDERS.has(name);
  const isPossible = catalog.POSSIBLE_DEPLOY_FOLDERS.has(name);
  if (count.code > 0) {
    // Deploy files come with a little glue code, and some are programs themselves.
    if (isNamed && marker?.imports) return true;
    if (isInApplication) return false;
    return isNamed ? count.code < count.deploy : isPossible && count.code * 4 < count.deploy;
  }
  if (marker) return true;
  if (isNamed) return count.deploy > 0 || (!isInApplication && count.config > count.prose);
  if (isPossible && count.deploy > 0) return true;
  return count.deploy >= 3 && count.deploy > count.prose && count.deploy * 4 >= count.all;
}

function nearest(start: Folder, test: (folder: Folder) => boolean): Folder | undefined {
  let folder: Folder | undefined = start;
  while (folder && !test(folder)) folder = folder.parent;
  return folder;
}

function addToCounts(start: Folder, key: keyof Folder['count'], amount: number): void {
  for (let folder: Folder | undefined = start; folder; folder = folder.parent) folder.count[key] += amount;
}

/** The code below the marker of a tool such as CDK, which may be the tool's or the application's. */
function codeBelowMarkers(
  files: readonly string[],
  folders: ReadonlyMap<string, Folder>,
  matches: ReadonlyMap<string, Match>,
): Ambiguous[] {
  if (![...folders.values()].some(({ marker }) => marker?.imports)) return [];
  return files.flatMap((path) => {
    const [folder, name] = [folders.get(parentOf(path)) as Folder, nameOf(path)];
    if (folder.isNonProduction || !PROGRAM_EXTENSIONS.has(extensionOf(name)) || matches.has(path)) return [];
    const program = nearest(folder, ({ marker }) => marker?.imports !== undefined)?.marker;
    return program && !isTest(name) ? { path, folder, program } : [];
  });
}

function commonestTool(files: readonly string[], matches: ReadonlyMap<string, Match>): string {
  const tools = groupBy(
    files.flatMap((path) => matches.get(path)?.what ?? []),
    (what) => what,
  );
  return [...tools.values()].sort((a, b) => b.length - a.length)[0]?.[0] ?? 'deployment';
}
