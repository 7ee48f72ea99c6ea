// Keeps the files of `init --local` out of git, through .git/info/exclude, which no teammate sees.

import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Snapshot } from '../model/snapshot.ts';
import { git, gitFields, ignoredAmong } from '../repo/git.ts';
import { PermsError } from '../util/errors.ts';
import { listed } from '../util/words.ts';
import { LOCAL_FOLDER } from './config.ts';
import { LOCAL_STORE } from './store.ts';
import { writeWhole } from './write-whole.ts';

/** Replaces the generated lines, each of which has the marker above it. Bytes are kept as they are, whatever their encoding. */
function setExcluded(location: string, marker: string, lines: readonly string[]): void {
  const before = existsSync(location) ? readFileSync(location, 'latin1') : '';
  const theirs = before.replace(new RegExp(`^${marker}\\r?\\n.*\\r?\\n?`, 'gm'), '');
  const gap = lines.length > 0 && /[^\n]$/.test(theirs) ? '\n' : '';
  const ours = lines.map((line) => `${marker}\n${line}\n`).join('');
  const after = theirs + gap + Buffer.from(ours).toString('latin1');
  if (after === before) return;
  writeWhole(existsSync(location) ? realpathSync(location) : location, Buffer.from(after, 'latin1'));
}

const LOCAL_MARKER = '# perms init --local';
const SANDBOX_MARKER = '# perms init --local --sandbox';

async function excludeFile(root: string): Promise<string> {
  return resolve(root, (await git(root, ['rev-parse', '--git-path', 'info/exclude'])).trimEnd());
}

export async function refuseTracked(root: string, localFiles: readonly string[]): Promise<void> {
  const tracked = await gitFields(root, ['ls-files', '-z', '--', ...localFiles, LOCAL_FOLDER]);
  if (tracked.length === 0) return;
  throw new PermsError(
    `git tracks ${listed(tracked)}, so your scope and this machine's paths would be committed`,
    `nothing was written. Run \`git rm -r --cached ${localFiles.find((file) => tracked.includes(file)) ?? LOCAL_FOLDER}\` first`,
  );
}

/** Returns a warning where git would add the files all the same. */
export async function keepOutOfGit(snapshot: Snapshot, localFiles: readonly string[]): Promise<string[]> {
  const paths = [...localFiles, LOCAL_STORE.configFile, LOCAL_STORE.lockFile];
  const isIgnored = async (): Promise<boolean> => (await ignoredAmong(snapshot, paths)).length === paths.length;
  if (await isIgnored()) return [];
  const places = [...localFiles, `${LOCAL_FOLDER}/`];
  setExcluded(
    await excludeFile(snapshot.root),
    LOCAL_MARKER,
    places.map((place) => `/${place}`),
  );
  if (await isIgnored()) return [];
  return [`A "!" line in a .gitignore brings back ${listed(places, 'or')}. Do not commit them.`];
}

async function isOnlyWorktree(root: string): Promise<boolean> {
  return (await git(root, ['worktree', 'list', '--porcelain'])).match(/^worktree /gm)?.length === 1;
}

/** Ignores the empty files that a sandbox creates. Worktrees share these lines, so only the last one removes them. */
export async function excludePlaceholders(root: string, lines: readonly string[]): Promise<void> {
  if (lines.length > 0 || (await isOnlyWorktree(root))) setExcluded(await excludeFile(root), SANDBOX_MARKER, lines);
}

/** `left` are personal files that still have something in them, and so have to stay ignored. */
export async function stopIgnoring(root: string, left: readonly string[]): Promise<void> {
  await excludePlaceholders(root, []);
  if (left.length === 0 && (await isOnlyWorktree(root))) setExcluded(await excludeFile(root), LOCAL_MARKER, []);
}
