// The folders below the root in which people start an agent.
import { Minimatch } from 'minimatch';
import type { AgentInfo } from '../model/manifest.ts';
import { expandBraces } from '../patterns/braces.ts';
import { CONFIG_FILE } from '../project/config.ts';
import { foldersOf } from '../repo/listing.ts';
import { PermsError } from '../util/errors.ts';

/** Each gets a copy of the command rules, and so does the lock. */
const MOST_FOLDERS = 100;

function foldersMatching(written: string, files: readonly string[]): string[] {
  const glob = written
    .trim()
    .replaceAll('\\', '/')
    .replace(/^!?\.?\/*(?<=\/|!|^)|\/+$/g, '');
  if (glob.split('/').includes('..') || /^[a-z]:|^~/i.test(glob))
    throw new PermsError(`${CONFIG_FILE}: the start folder "${written}" is not a path from the repository's root`);
  const matchers = expandBraces(written, [glob], false).map((each) => new Minimatch(each, { nobrace: true }));
  return foldersOf(files).filter((folder) => folder === glob || matchers.some((each) => each.match(folder)));
}

/** The folders that the config's globs name. As in a list of workspaces, a glob that starts with `!` takes some out. */
export function expandStartFolders(
  globs: readonly string[],
  files: readonly string[],
): { folders: string[]; warnings: string[] } {
  const chosen = new Set<string>();
  const warnings: string[] = [];
  // The root is always a start folder.
  for (const glob of globs.filter((each) => !/^\s*\.?\/?\s*$/.test(each))) {
    const found = foldersMatching(glob, files);
    if (glob.trim().startsWith('!')) for (const folder of found) chosen.delete(folder);
    else if (found.length === 0) warnings.push(`"${glob}" in "startFolders" matches no folder that git sees.`);
    else for (const folder of found) chosen.add(folder);
  }
  if (chosen.size > MOST_FOLDERS)
    throw new PermsError(
      `"startFolders" matches ${chosen.size} folders, and at most ${MOST_FOLDERS} can have settings`,
      'name only the folders in which people start an agent',
    );
  return { folders: [...chosen].sort(), warnings };
}

/** The files that `init` writes in these folders. */
export function startFiles(folders: readonly string[], agents: readonly AgentInfo[]): string[] {
  return folders.flatMap((folder) => agents.map(({ manifest }) => `${folder}/${manifest.settingsFile}`));
}
