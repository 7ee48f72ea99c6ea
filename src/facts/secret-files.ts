// Finds the files with secrets that a repository has now, by their names.
import { GENERATED_FOLDERS } from '../catalog/file-kinds.ts';
import {
  ENVRC,
  envrcContainsSecret,
  SECRET_FILE_NAMES,
  SECRET_PATTERNS,
  type SecretPattern,
  secretKind,
} from '../catalog/secrets.ts';
import type { Snapshot } from '../model/snapshot.ts';
import { escapePattern } from '../patterns/path-pattern.ts';
import { gitFields } from '../repo/git.ts';
import { filesNamed } from '../repo/listing.ts';
import { nameOf } from '../util/paths.ts';
import { isNonProductionFolder, textOrEmpty } from './file-kind.ts';
import { isProductionPath } from './guard-places.ts';

/** Ignored folders are mostly build output, so only so many are opened, and only one level deep. */
const MOST_FOLDERS = 200;

interface SecretFile {
  readonly path: string;
  readonly what: string;
  readonly isIgnored: boolean;
}

/** Ignored files count too. Those in tests and examples do not. */
export async function secretFiles(snapshot: Snapshot): Promise<SecretFile[]> {
  const ignored = await snapshot.ignored();
  const folders = ignored
    .filter((path) => path.endsWith('/'))
    .map((path) => path.slice(0, -1))
    .filter((path) => !isNonProductionFolder(nameOf(path)) && !GENERATED_FOLDERS.has(nameOf(path)))
    .slice(0, MOST_FOLDERS);
  const inside = await Promise.all(
    folders.map(async (folder) => (await snapshot.list(folder)).map((name) => `${folder}/${name}`)),
  );
  const candidates = [
    ...filesNamed(snapshot.files, SECRET_FILE_NAMES).map((path) => ({ path, isIgnored: false })),
    ...[...ignored, ...inside.flat()].map((path) => ({ path, isIgnored: true })),
  ];
  const found: SecretFile[] = [];
  for (const { path, isIgnored } of candidates) {
    const what = secretKind(path);
    if (!what || !isProductionPath(path) || snapshot.kindOf(`${snapshot.root}/${path}`) !== 'file') continue;
    if (nameOf(path) === ENVRC && !envrcContainsSecret(await textOrEmpty(snapshot, path))) continue;
    const text = what === 'private key' ? await textOrEmpty(snapshot, path) : '';
    const isPublic = /BEGIN (CERTIFICATE|[A-Z ]*PUBLIC KEY)/.test(text) && !text.includes('PRIVATE KEY');
    if (!isPublic) found.push({ path, what, isIgnored });
  }
  return found;
}

/**
 * The secrets that are denied whether or not they exist. Hiding a tracked file in a sandbox breaks `git diff` and `git
 * add`, so if git tracks a harmless `.envrc`, the other `.envrc` files are listed in place of the glob.
 */
export async function standardSecrets(snapshot: Snapshot): Promise<readonly SecretPattern[]> {
  const present = filesNamed(snapshot.files, [ENVRC]).filter((path) => nameOf(path) === ENVRC);
  if (present.length === 0) return SECRET_PATTERNS;
  const tracked = new Set(await gitFields(snapshot.root, ['ls-files', '-z', '--', `*${ENVRC}`]));
  const denied: string[] = [];
  for (const path of present) {
    if (!tracked.has(path) || envrcContainsSecret(await textOrEmpty(snapshot, path))) denied.push(path);
  }
  if (denied.length === present.length) return SECRET_PATTERNS;
  const named = present.includes(ENVRC) ? denied : [ENVRC, ...denied];
  return SECRET_PATTERNS.flatMap((secret) =>
    secret.pattern === `**/${ENVRC}` ? named.map((path) => ({ ...secret, pattern: escapePattern(path) })) : secret,
  );
}
