// The folders in which someone may start an agent and get other settings than at the root.
import type { Snapshot } from '../model/snapshot.ts';
import { foldersOf } from '../repo/listing.ts';
import { isNonProductionFolder } from './file-kind.ts';

/** The root, and each subfolder that has a folder called `name` and is no example or test data. `others` are more paths to search. */
export function startFolders(snapshot: Snapshot, others: readonly string[], name: string): string[] {
  const marker = `/${name}/`;
  const shared = foldersOf(snapshot.files).filter((folder) => folder.endsWith(`/${name}`));
  const nested = [...shared.map((folder) => `${folder}/`), ...others.filter((path) => path.includes(marker))].map(
    (path) => path.slice(0, path.indexOf(marker)),
  );
  return [
    '',
    ...new Set(
      nested.filter((folder) => !folder.split('/').some((step) => isNonProductionFolder(step) || step === name)),
    ),
  ];
}
