import { groupBy } from '../core/collections.ts';
import { nameOf, parentOf } from '../core/paths.ts';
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

/** Looks up the names of the files in a folder, which is given by its own name in lower case. */
export function deployNamesIn(folderName: string): (name: string) => DeployName | undefined {
  const here = byFolder.get(folderName);
  return (name) => here?.(name) ?? anywhere?.(name);
}

const owners = new Map(DEPLOY_TOOLS.flatMap((tool) => words(tool.folders ?? '').map((folder) => [folder, tool])));

/** The tool that a folder belongs to. The path is in lower case. */
export function ownerOf(folder: string): DeployTool | undefined {
  const name = nameOf(folder);
  return owners.get(`/${folder}`) ?? owners.get(name) ?? owners.get(`${nameOf(parentOf(folder))}/${name}`);
}

const suspects = DEPLOY_TOOLS.flatMap(({ what, suspects }) =>
  suspects ? { what, text: suspects.text, names: words(suspects.files) } : [],
).map((entry) => ({ ...entry, hasName: nameSet(entry.names) }));

/** Whether only its text can tell if a file of this name is a deploy file. */
export const isSuspect = nameSet(suspects.flatMap((entry) => entry.names));

export function toolByText(name: string, text: string): string | undefined {
  return suspects.find((entry) => entry.hasName(name) && entry.text.test(text))?.what;
}
