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
import { filesIn, filesNamed, foldersOf } from '../repo/listing.ts';
import { cachedFor, getOrCreate, groupBy } from '../util/collections.ts';
import { extensionOf, nameOf, parentOf } from '../util/paths.ts';
import { isNonProductionFolder, isTestName, textOrEmpty } from './file-kind.ts';
import { type GuardedPlace, type Match, placesOf, plainName } from './guard-places.ts';

/** How many files of ambiguous name are read, likeliest first. */
const MAX_READS = 80;
/** Only this much of each is searched. */
const HEAD_LENGTH = 16_384;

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
  /** How many deploy files are in it, at any depth. */
  deployFiles: number;
}

/** What the search has found so far. A folder is described only once it matters. */
interface Survey {
  readonly files: readonly string[];
  readonly folders: Map<string, Folder>;
  readonly matches: Map<string, Match>;
  /** The matches that count as nothing else: those known by name, and the code of a tool such as CDK. */
  readonly onlyDeploy: Set<string>;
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
/** A folder of such a name may be denied even with no deploy file in it. */
const TELLING_FOLDERS = new Set([...catalog.DEPLOY_FOLDERS, ...[...OWNERS.keys()].map(nameOf)]);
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
  const { files } = snapshot;
  const survey: Survey = { files, folders: new Map(), matches: new Map(), onlyDeploy: new Set() };
  const { folders, matches } = survey;
  for (const path of foldersOf(files)) if (TELLING_FOLDERS.has(nameOf(path).toLowerCase())) folderAt(survey, path);
  const ambiguous = matchByName(survey);
  const isDenied = cachedFor((folder: Folder) => isDeployFolder(survey, folder));
  const likeliest = [...ambiguous, ...codeBelowMarkers(survey)]
    .filter(({ folder }) => !nearest(folder, isDenied))
    .sort((a, b) => +b.folder.hasDeployName - +a.folder.hasDeployName || a.folder.depth - b.folder.depth)
    .slice(0, MAX_READS);
  const texts = await Promise.all(likeliest.map(({ path }) => textOrEmpty(snapshot, path)));
  for (const [index, { path, folder, program }] of likeliest.entries()) {
    const head = (texts[index] ?? '').slice(0, HEAD_LENGTH);
    const what = program?.imports?.test(head) ? program.what : toolByText(path, head);
    if (what === undefined || matches.has(path)) continue;
    addMatch(survey, folder, { path, what });
    if (program) survey.onlyDeploy.add(path);
  }

  const wholeFolders = foldersOf(files).flatMap((path): Match[] => {
    const folder = folders.get(path);
    if (!folder || !isDeployFolder(survey, folder)) return [];
    const what = (folder.owner ?? folder.marker)?.what ?? commonestTool(filesIn(files, path), matches);
    const namePattern = catalog.DEPLOY_FOLDERS.has(folder.name) ? plainName(path) : undefined;
    return [{ path, what, isFolder: true, namePattern }];
  });
  return placesOf([...wholeFolders, ...matches.values()], files);
}

function addMatch({ matches }: Survey, start: Folder, match: Match): void {
  matches.set(match.path, match);
  for (let folder: Folder | undefined = start; folder; folder = folder.parent) folder.deployFiles++;
}

/** Adds the files whose name is enough, and returns those that have to be read. */
function matchByName(survey: Survey): Ambiguous[] {
  const ambiguous: Ambiguous[] = [];
  for (const path of filesNamed(survey.files, ALL_NAMES)) {
    const name = nameOf(path);
    const extension = extensionOf(name);
    const isProgram = PROGRAM_EXTENSIONS.has(extension);
    if (!isProgram && DOC_EXTENSIONS.has(extension)) continue;
    const folder = folderAt(survey, parentOf(path));
    const known = deployName(folder.name, name);
    // `Dockerfile.*` is not meant to match `dockerfile.go`.
    if (known && !(isProgram && known.glob.endsWith('*')) && isDeployFile(name, folder, known)) {
      const namePattern =
        extension && /^\*\.\w+$/.test(known.glob) ? `*${name.slice(name.lastIndexOf('.'))}` : plainName(name);
      addMatch(survey, folder, {
        path,
        what: known.tool.what,
        namePattern: known.glob.includes('/') ? undefined : namePattern,
      });
      survey.onlyDeploy.add(path);
      if (known.isMarker) markedBy(folder, known).marker ??= known.tool;
      continue;
    }
    if (folder.isNonProduction || name[0] === '.' || isTest(name)) continue;
    if (AMBIGUOUS.some(({ hasName }) => hasName(name) || (path === name && hasName(`/${name}`))))
      ambiguous.push({ path, folder });
  }
  return ambiguous;
}

function folderAt(survey: Survey, path: string): Folder {
  return getOrCreate(survey.folders, path, () =>
    describeFolder(path, path === '' ? undefined : folderAt(survey, parentOf(path))),
  );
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
    deployFiles: 0,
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

/** Counts the other files among these. `prose` is docs, and `config` is YAML and shell scripts. */
function countOthers(survey: Survey, paths: readonly string[]): Record<'code' | 'prose' | 'config', number> {
  const count = { code: 0, prose: 0, config: 0 };
  for (const path of paths.filter((each) => !survey.onlyDeploy.has(each))) {
    const extension = extensionOf(nameOf(path));
    const isConfig = /^ya?ml$/.test(extension) || SHELL_EXTENSIONS.has(extension);
    if (PROGRAM_EXTENSIONS.has(extension)) count.code++;
    else if (DOC_EXTENSIONS.has(extension)) count.prose++;
    else if (catalog.CONTENT_EXTENSIONS.has(extension)) count.code++;
    else if (isConfig && !folderAt(survey, parentOf(path)).isNonProduction) count.config++;
  }
  return count;
}

/** Whether the folder is denied whole, and not file by file. */
function isDeployFolder(survey: Survey, folder: Folder): boolean {
  const { path, name, depth, deployFiles, owner, marker, isNonProduction, isInApplication } = folder;
  // A nested `config/deploy` may be a package of the application.
  if (owner) return !isInApplication || countOthers(survey, filesIn(survey.files, path)).code === 0;
  if (depth === 0 || (isNonProduction && !marker) || catalog.GENERAL_FOLDERS.has(name)) return false;
  const isNamed = catalog.DEPLOY_FOLDERS.has(name);
  const isPossible = catalog.POSSIBLE_DEPLOY_FOLDERS.has(name) && deployFiles > 0;
  const inside = filesIn(survey.files, path);
  const isFull = deployFiles >= 3 && deployFiles * 4 >= inside.length;
  if (!marker && !isNamed && !isPossible && !isFull) return false;
  const { code, prose, config } = countOthers(survey, inside);
  if (code > 0) {
    // Deploy files come with a little glue code, and some are programs themselves.
    if (isNamed && marker?.imports) return true;
    if (isInApplication) return false;
    return isNamed ? code < deployFiles : isPossible && code * 4 < deployFiles;
  }
  if (marker) return true;
  if (isNamed) return deployFiles > 0 || (!isInApplication && config > prose);
  return isPossible || deployFiles > prose;
}

function nearest(start: Folder, test: (folder: Folder) => boolean): Folder | undefined {
  let folder: Folder | undefined = start;
  while (folder && !test(folder)) folder = folder.parent;
  return folder;
}

/** The code below the marker of a tool such as CDK, which may be the tool's or the application's. */
function codeBelowMarkers(survey: Survey): Ambiguous[] {
  const { files, folders, matches } = survey;
  if (![...folders.values()].some(({ marker }) => marker?.imports)) return [];
  return files.flatMap((path) => {
    const [folder, name] = [folderAt(survey, parentOf(path)), nameOf(path)];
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
