// Small git queries that several parts of `perms` share.
import { realInside, type Snapshot } from '../model/snapshot.ts';
import { diskKind } from './disk.ts';
import { gitBytes } from './git-process.ts';

/** Installed filters that run nothing from the repository. Without them, the files they manage could look changed. */
const TRUSTED_FILTER = /^(\S*\/)?"?git-(lfs|crypt)"? /;

export async function git(folder: string, args: readonly string[]): Promise<string> {
  return (await gitBytes(folder, args)).toString();
}

/** The fields of an output that `-z` separates. */
export async function gitFields(folder: string, args: readonly string[]): Promise<string[]> {
  return (await git(folder, args)).split('\0').slice(0, -1);
}

/** `gitFields` with content filters off. To compare the working tree, git would run those that `.gitattributes` names. */
export async function unfilteredFields(root: string, args: readonly string[]): Promise<string[]> {
  const filters = await gitFields(root, ['config', '-z', '--get-regexp', '^filter\\..*\\.(clean|process)$']);
  const options = filters.flatMap((filter) => {
    const [key = '', command = ''] = filter.split('\n');
    return TRUSTED_FILTER.test(command) ? [] : ['-c', `${key}=`, '-c', `${key.replace(/\w+$/, 'required')}=false`];
  });
  return gitFields(root, [...options, ...args]);
}

/** Reads the fields of `--name-status -z`: a status letter, then a path, or for a rename (`R`) the old and new ones. */
export function* nameStatuses(fields: readonly string[]): Generator<{ status: string; from: string; path: string }> {
  for (let index = 0; index < fields.length; ) {
    const status = (fields[index++] ?? '').trim().charAt(0);
    const from = fields[index++] ?? '';
    yield { status, from, path: status === 'R' ? (fields[index++] ?? '') : from };
  }
}

export async function repositoryRoot(folder: string): Promise<string> {
  // Most runs start at the root, which saves a process.
  if (diskKind(`${folder}/.git/HEAD`) === 'file') return folder;
  return (await git(folder, ['rev-parse', '--show-toplevel'])).replace(/\r?\n$/, '');
}

/** The commit that a ref names, if it names one. */
export async function resolveCommit(root: string, ref: string): Promise<string | undefined> {
  // Git makes no branch of such a name, and simple-git would take it for an option.
  if (ref.startsWith('-')) return undefined;
  const output = (await git(root, ['rev-parse', '--verify', '--quiet', `${ref}^{commit}`])).trim();
  // Git prints the ends of a range, or an exclusion such as `^main`, although neither is a commit.
  return /^[a-f\d]+$/.test(output) ? output : undefined;
}

/** The commit that last changed a file. Undefined where git does not track it, or it has changed since. */
export async function commitThatWrote(root: string, path: string): Promise<string | undefined> {
  const [head, changes] = await Promise.all([
    resolveCommit(root, 'HEAD'),
    unfilteredFields(root, ['--no-optional-locks', 'status', '--porcelain', '-z', '--', path]),
  ]);
  if (!head || changes.length > 0) return undefined;
  return (await git(root, ['rev-list', '-1', head, '--', path])).trim() || undefined;
}

export async function isIgnoredByGit(root: string, path: string): Promise<boolean> {
  return (await git(root, ['check-ignore', '--', `./${path}`])) !== '';
}

/** Those of the paths that git ignores and does not track. They need not exist. */
export async function ignoredAmong(snapshot: Snapshot, paths: readonly string[]): Promise<string[]> {
  // Git refuses a path that leads through a link.
  const real = paths.flatMap((path) => realInside(snapshot, path) ?? []);
  if (real.length === 0) return [];
  const input = real.map((path) => `./${path}\0`).join('');
  const ignored = (await gitBytes(snapshot.root, ['check-ignore', '-z', '--stdin'], input)).toString().split('\0');
  return real.filter((path) => ignored.includes(`./${path}`));
}

export async function isShallowClone(root: string): Promise<boolean> {
  return (await git(root, ['rev-parse', '--is-shallow-repository'])).trim() === 'true';
}

/** The option that finds renames. A partial clone gets exact ones only, or git would fetch files over the network. */
export async function renameOption(root: string): Promise<string> {
  return (await git(root, ['config', '--get-regexp', '^remote\\..*\\.promisor$'])) === '' ? '-M' : '-M100%';
}
