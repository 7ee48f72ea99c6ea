// The files that a command names, or that a person does. They are frozen even where they lie outside the repository.
import { createHash } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import { PROGRAM_EXTENSIONS } from '../catalog/file-kinds.ts';
import { hasImports, importCandidates } from '../facts/imports.ts';
import { follow } from '../facts/tasks/index.ts';
import type { Snapshot } from '../model/snapshot.ts';
import { commandLine } from '../shell/word.ts';
import { extensionOf, nameOf, relativeInside, resolvePath } from '../util/paths.ts';

function modeOf(location: string): number | undefined {
  try {
    const stats = statSync(location);
    return stats.isFile() ? stats.mode : undefined;
  } catch {
    return undefined;
  }
}

export function isFile(location: string): boolean {
  return modeOf(location) !== undefined;
}

export function isExecutable(location: string): boolean {
  return ((modeOf(location) ?? 0) & 0o111) !== 0;
}

export function isScript(location: string): boolean {
  const extension = extensionOf(nameOf(location));
  return (
    isExecutable(location) ||
    (isFile(location) && (PROGRAM_EXTENSIONS.has(extension) || /^(sh|bash|ps1|sql|awk|pl)$/.test(extension)))
  );
}

function importsOf(location: string): string[] {
  if (!hasImports(location)) return [];
  return importCandidates(location, readFileSync(location, 'utf8'))
    .map((path) => resolvePath(location, `../${path}`))
    .filter(isFile);
}

/** The scripts that a command names, those that its tasks reach, and what they import by a relative path. */
export async function scriptsOf(snapshot: Snapshot, folder: string, command: readonly string[]): Promise<string[]> {
  const here = resolvePath(snapshot.root, folder);
  const named = command.flatMap((word, index) =>
    index > 0 || word.includes('/') ? [word, word.replace(/^-[^=]*=/, '')] : [],
  );
  const module = command[command.indexOf('-m') + 1]?.replaceAll('.', '/');
  if (command.includes('-m')) named.push(...['.py', '/__main__.py', '/__init__.py'].map((end) => module + end));
  const { files } = await follow(snapshot, commandLine(command), folder);
  const found = new Set([
    ...named.map((word) => resolvePath(here, word)).filter(isScript),
    ...files.map((path) => resolvePath(snapshot.root, path)).filter(isFile),
  ]);
  for (const location of found) for (const imported of importsOf(location)) found.add(imported);
  return [...found];
}

export function sha256(content: string | Buffer): string {
  return createHash('sha256').update(content).digest('hex');
}

function digestOf(location: string): string | undefined {
  return isFile(location) ? sha256(readFileSync(location)) : undefined;
}

export function freeze(root: string, locations: readonly string[]): Record<string, string> {
  return Object.fromEntries(
    locations.map((location) => [relativeInside(root, location) ?? location, digestOf(location) ?? '']),
  );
}

export function changedFile(root: string, frozen: Readonly<Record<string, string>>): string | undefined {
  return Object.keys(frozen).find((path) => digestOf(resolvePath(root, path)) !== frozen[path]);
}
