import * as catalog from '../catalog/deploy.ts';
import { DEPLOY_TOOLS, type DeployTool } from '../catalog/deploy.ts';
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
import { groupBy } from '../util/collections.ts';
import { extensionOf, nameOf, parentOf } from '../util/paths.ts';
import { isAsideFolder, isTestName, telltaleText } from './file-kind.ts';
import { type Find, type GuardedPlace, placesOf, plainName } from './guard-places.ts';

export type { GuardedPlace };

/** How many files of ambiguous name are read, likeliest first. */
const MAX_READS = 80;
/** What tells such a file apart comes early. */
const HEAD_LENGTH = 16_384;

interface Folder {
  readonly path: string;
  /** In lower case. */
  readonly name: string;
  readonly parent: Folder | undefined;
  readonly depth: number;
  /** In tests, docs, examples or the like. */
  readonly isAside: boolean;
  readonly isInApplication: boolean;
  readonly soundsLikeDeploy: boolean;
  /** The tool that owns it, and the one whose marker it holds. */
  readonly owner: catalog.DeployTool | undefined;
  marker?: catalog.DeployTool;
  /** At any depth: all files, the application's, prose, YAML and shell scripts, and deploy files. */
  readonly count: Record<'all' | 'code' | 'prose' | 'config' | 'deploy', number>;
  readonly programs: string[];
}

interface Suspect {
  readonly path: string;
  readonly folder: Folder;
  readonly program?: catalog.DeployTool;
}

/** The deploy, CI and infrastructure files of a repository, in few patterns. */
export async function findDeployPlaces(snapshot: Snapshot): Promise<GuardedPlace[]> {
  const { folders, finds, suspects } = survey(snapshot.files);
  const isOpen = ({ folder }: Suspect): boolean => !nearest(folder, isWhole);
  const likeliest = [...suspects, ...programSuspects([...folders.values()])]
    .filter(isOpen)
    .sort((a, b) => +b.folder.soundsLikeDeploy - +a.folder.soundsLikeDeploy || a.folder.depth - b.folder.depth)
    .slice(0, MAX_READS);
  const texts = await Promise.all(likeliest.map(({ path }) => telltaleText(snapshot, path)));
  for (const [index, { path, folder, program }] of likeliest.entries()) {
    const head = (texts[index] ?? '').slice(0, HEAD_LENGTH);
    const what = program?.imports?.test(head) ? program.what : toolByText(path, head);
    if (what === undefined || finds.has(path)) continue;
    finds.set(path, { path, what });
    tally(folder, 'deploy', 1);
    if (program) tally(folder, 'code', -1);
  }

  const wholes = [...folders.values()].filter(isWhole).map(({ path, name, owner, marker }): Find => {
    const what = (owner ?? marker)?.what ?? commonestTool(filesIn(snapshot.files, path), finds);
    return { path, what, isFolder: true, recursAs: catalog.DEPLOY_FOLDERS.has(name) ? plainName(path) : undefined };
  });
  return placesOf([...wholes, ...finds.values()], snapshot.files);
}

/** The one pass over all files, by name alone. */
function survey(files: readonly string[]): {
  folders: Map<string, Folder>;
  finds: Map<string, Find>;
  suspects: Suspect[];
} {
  const folders = new Map<string, Folder>();
  const finds = new Map<string, Find>();
  const suspects: Suspect[] = [];
  const folderAt = (path: string): Folder => {
    const known = folders.get(path);
    if (known) return known;
    const folder = describeFolder(path, path === '' ? undefined : folderAt(parentOf(path)));
    folders.set(path, folder);
    return folder;
  };

  const candidates = filesNamed(files, DEPLOY_FILE_NAMES).reverse();
  let folder = folderAt('');
  let [extension, isProgram, isProse] = ['', false, false];
  for (const path of files) {
    const slash = path.lastIndexOf('/');
    const parent = slash < 0 ? '' : path.slice(0, slash);
    if (parent !== folder.path) folder = folderAt(parent);
    const name = path.slice(slash + 1);
    // Neighbours mostly share their extension.
    const dot = name.length - extension.length - 1;
    if (dot < 1 || name[dot] !== '.' || extension === '' || !name.endsWith(extension)) {
      extension = extensionOf(name);
      isProgram = PROGRAM_EXTENSIONS.has(extension);
      isProse = !isProgram && DOC_EXTENSIONS.has(extension);
    }
    const isCandidate = path === candidates[candidates.length - 1];
    if (isCandidate) candidates.pop();
    const isPlain = isProse || !isCandidate;
    const known = isPlain ? undefined : deployName(folder.name, name);
    folder.count.all++;
    // `Dockerfile.*` is not meant to take `dockerfile.go`.
    if (known && !(isProgram && known.glob.endsWith('*')) && isLive(name, folder, known)) {
      const recursAs =
        extension && /^\*\.\w+$/.test(known.glob) ? `*${name.slice(name.lastIndexOf('.'))}` : plainName(name);
      finds.set(path, { path, what: known.tool.what, recursAs: known.glob.includes('/') ? undefined : recursAs });
      folder.count.deploy++;
      if (known.isMarker) markedBy(folder, known).marker ??= known.tool;
      continue;
    }
    if (isProse) folder.count.prose++;
    else if (isProgram || catalog.CONTENT_EXTENSIONS.has(extension)) folder.count.code++;
    else if (!folder.isAside && (/^ya?ml$/.test(extension) || SHELL_EXTENSIONS.has(extension))) folder.count.config++;
    if (folder.isAside) continue;
    if (isProgram) folder.programs.push(path);
    if (!isPlain && isSuspect(path, name) && name[0] !== '.' && !isTest(name)) suspects.push({ path, folder });
  }

  for (const { parent, count } of [...folders.values()].reverse()) {
    if (!parent) continue;
    parent.count.all += count.all;
    parent.count.code += count.code;
    parent.count.prose += count.prose;
    parent.count.config += count.config;
    parent.count.deploy += count.deploy;
  }
  return { folders, finds, suspects };
}

function describeFolder(path: string, parent: Folder | undefined): Folder {
  const written = nameOf(path);
  const name = written.toLowerCase();
  const isEnvironment = name === 'test' && catalog.ENVIRONMENT_FOLDERS.has(parent?.name ?? '');
  // Beside deploy files, `templates` holds theirs; elsewhere, those of projects that this one generates.
  const isLookAlike = catalog.LOOK_ALIKE_FOLDERS.has(name) && !parent?.soundsLikeDeploy;
  const isAside = parent?.isAside === true || isLookAlike || (isAsideFolder(written) && !isEnvironment);
  return {
    path,
    name,
    parent,
    depth: parent ? parent.depth + 1 : 0,
    isAside,
    isInApplication: parent !== undefined && (parent.isInApplication || catalog.APPLICATION_FOLDERS.has(parent.name)),
    soundsLikeDeploy: parent?.soundsLikeDeploy === true || catalog.DEPLOY_FOLDERS.has(name),
    owner: isAside ? undefined : ownerOf(path, name),
    count: { all: 0, code: 0, prose: 0, config: 0, deploy: 0 },
    programs: [],
  };
}

function isTest(name: string): boolean {
  return isTestName(name) || TEST_SUFFIX.test(name) || /^test[-_]/.test(name);
}

/** Whether a file with a deploy file's name is one, given where it is. */
function isLive(name: string, folder: Folder, { tool, glob }: DeployName): boolean {
  if (folder.isAside) {
    const site = glob.includes('/') ? folder.parent : folder;
    return tool.servesDocs === true && DOC_FOLDERS.has(site?.name ?? '') && !site?.parent?.isAside;
  }
  const extension = extensionOf(name);
  if (PROGRAM_EXTENSIONS.has(extension)) return !folder.isInApplication && !isTest(name);
  return !(SHELL_EXTENSIONS.has(extension) && isTest(name));
}

/** An Ansible role is marked from its `tasks` folder. */
function markedBy(folder: Folder, { glob }: DeployName): Folder {
  return (glob.startsWith('tasks/') && folder.parent) || folder;
}

function isWhole({ name, depth, count, owner, marker, isAside, isInApplication }: Folder): boolean {
  // A nested `config/deploy` may be a package of the application.
  if (owner) return !isInApplication || count.code === 0;
  if (depth === 0 || (isAside && !marker) || catalog.GENERAL_FOLDERS.has(name)) return false;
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

function tally(start: Folder, key: keyof Folder['count'], amount: number): void {
  for (let folder: Folder | undefined = start; folder; folder = folder.parent) folder.count[key] += amount;
}

/** The code below the marker of a tool such as CDK, which may be the tool's or the application's. */
function programSuspects(folders: readonly Folder[]): Suspect[] {
  if (!folders.some(({ marker }) => marker?.imports)) return [];
  return folders.flatMap((folder) => {
    const program = nearest(folder, ({ marker }) => marker?.imports !== undefined)?.marker;
    return program
      ? folder.programs.filter((path) => !isTest(nameOf(path))).map((path) => ({ path, folder, program }))
      : [];
  });
}

function commonestTool(files: readonly string[], finds: ReadonlyMap<string, Find>): string {
  const tools = groupBy(
    files.flatMap((path) => finds.get(path)?.what ?? []),
    (what) => what,
  );
  return [...tools.values()].sort((a, b) => b.length - a.length)[0]?.[0] ?? 'deployment';
}

export interface DeployName {
  readonly tool: DeployTool;
  /** As the catalog has it. */
  readonly glob: string;
  readonly isMarker: boolean;
}

const names = DEPLOY_TOOLS.flatMap((tool) => [
  ...words(tool.markers ?? '').map((glob) => ({ tool, glob, isMarker: true })),
  ...words(tool.files ?? '').map((glob) => ({ tool, glob, isMarker: false })),
]);
const byFolder = new Map(
  [...groupBy(names, ({ glob }) => parentOf(glob))].map(([folder, group]) => [
    folder,
    nameIndex<DeployName>(group.map((entry) => [nameOf(entry.glob), entry])),
  ]),
);
const anywhere = byFolder.get('');

/** What a file is by its name, and by the name of its folder in lower case. */
export function deployName(folderName: string, name: string): DeployName | undefined {
  return byFolder.get(folderName)?.(name) ?? anywhere?.(name);
}

const owners = new Map(DEPLOY_TOOLS.flatMap((tool) => words(tool.folders ?? '').map((folder) => [folder, tool])));

const ownedNames = new Set([...owners.keys()].map(nameOf));

/** The tool that a folder belongs to, given its path and its name in lower case. */
export function ownerOf(path: string, name: string): DeployTool | undefined {
  if (!ownedNames.has(name)) return undefined;
  const folder = path.toLowerCase();
  return owners.get(`/${folder}`) ?? owners.get(name) ?? owners.get(`${nameOf(parentOf(folder))}/${name}`);
}

const suspects = DEPLOY_TOOLS.flatMap(({ what, suspects }) =>
  suspects ? { what, text: suspects.text, names: words(suspects.files) } : [],
).map((entry) => ({ ...entry, hasName: nameSet(entry.names) }));

const hasSuspectName = nameSet(suspects.flatMap((entry) => entry.names));

/** Whether only its text can tell if this is a deploy file. */
export function isSuspect(path: string, name: string): boolean {
  return hasSuspectName(name) || (path === name && hasSuspectName(`/${name}`));
}

export function toolByText(path: string, text: string): string | undefined {
  return suspects.find(({ hasName, text: sign }) => (hasName(nameOf(path)) || hasName(`/${path}`)) && sign.test(text))
    ?.what;
}

/** Every name that `deployName` or `isSuspect` knows, without its folder. */
export const DEPLOY_FILE_NAMES: readonly string[] = [
  ...names.map(({ glob }) => glob),
  ...suspects.flatMap((entry) => entry.names),
].map(nameOf);
