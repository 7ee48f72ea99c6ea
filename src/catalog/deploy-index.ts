import { groupBy } from '../util/collections.ts';
import { nameOf, parentOf } from '../util/paths.ts';
import { DEPLOY_TOOLS, type DeployTool } from './deploy.ts';
import { nameIndex, nameSet, words } from './names.ts';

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
