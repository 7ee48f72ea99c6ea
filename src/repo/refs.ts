// Finds the commits that `perms diff` compares, and the files that differ between them.
import type { ChangedFile } from '../model/api.d.ts';
import { compareText } from '../util/collections.ts';
import { PermsError } from '../util/errors.ts';
import { git, gitFields, isShallowClone, nameStatuses, renameOption, resolveCommit, unfilteredFields } from './git.ts';

const MAIN_BRANCHES = ['origin/main', 'main', 'origin/master', 'master', 'origin/trunk', 'trunk'];
const FETCH_ALL = 'in GitHub Actions, give actions/checkout `fetch-depth: 0`';

export async function requireCommit(root: string, ref: string): Promise<string> {
  return (await resolveCommit(root, ref)) ?? refuseRef(root, ref);
}

async function refuseRef(root: string, ref: string): Promise<never> {
  if (ref === 'HEAD') throw new PermsError('there is no commit to compare with yet', 'make a first commit');
  if (ref.includes('..'))
    throw new PermsError(`"${ref}" is a range, not one commit`, 'give its ends as --base and --head');
  const isShallow = await isShallowClone(root);
  const branch = ref.replace(/^origin\//, '');
  // A commit id, or an expression such as `HEAD~3`, cannot be fetched by name.
  const wanted = /^[a-f\d]{7,64}$|[~^@:\s]/.test(ref) ? '' : ` ${branch}:refs/remotes/origin/${branch}`;
  const fetch = `git fetch ${isShallow ? '--unshallow ' : ''}origin${wanted}`;
  throw new PermsError(
    `there is no commit or branch "${ref}" in this clone`,
    `check the name, or run \`${fetch}\`; ${FETCH_ALL}`,
  );
}

interface NamedCommit {
  readonly ref: string;
  readonly commit: string;
}

async function firstThatExists(root: string, refs: readonly string[]): Promise<NamedCommit | undefined> {
  for (const ref of refs) {
    const commit = await resolveCommit(root, ref);
    if (commit) return { ref, commit };
  }
  return undefined;
}

/** The remote's default branch comes first, since the local copy is often behind. */
async function mainBranch(root: string): Promise<NamedCommit> {
  const remoteDefault = (await git(root, ['symbolic-ref', '--quiet', '--short', 'refs/remotes/origin/HEAD'])).trim();
  const found = await firstThatExists(root, [...(remoteDefault ? [remoteDefault] : []), ...MAIN_BRANCHES]);
  if (found) return found;
  const fetch = `git fetch ${(await isShallowClone(root)) ? '--unshallow ' : ''}origin main:refs/remotes/origin/main`;
  throw new PermsError(
    'this clone has no main, master or trunk branch to compare with',
    `name the base with --base, or fetch it, as in \`${fetch}\`; ${FETCH_ALL}`,
  );
}

/** The commit where `head` branched off `base`. `origin/BASE` is tried too, as most CI checkouts have only that. */
export async function mergeBase(root: string, base: string | undefined, head: string): Promise<NamedCommit> {
  const { ref, commit: tip } =
    base === undefined
      ? await mainBranch(root)
      : ((await firstThatExists(root, [base, `origin/${base}`])) ?? (await refuseRef(root, base)));
  const commit = (await git(root, ['merge-base', tip, head])).trim();
  if (commit !== '') return { ref, commit };
  throw (await isShallowClone(root))
    ? new PermsError(
        `this shallow clone lacks the commit where the change left ${ref}`,
        `run \`git fetch --unshallow\`; ${FETCH_ALL}`,
      )
    : new PermsError(`the change has no history in common with ${ref}`, 'name another with --base');
}

const STATUSES: Record<string, ChangedFile['status']> = { A: 'added', D: 'deleted', R: 'renamed' };

/** What differs between two commits. Without `head`, between one and the tracked files on disk. */
export async function changedFiles(root: string, base: string, head: string | undefined): Promise<ChangedFile[]> {
  // Without this, `.gitmodules` could hide a moved submodule.
  const options = ['-z', '--name-status', '--ignore-submodules=dirty', await renameOption(root)];
  const fields = await (head
    ? gitFields(root, ['diff', ...options, base, head, '--'])
    : unfilteredFields(root, ['diff', ...options, base, '--']));
  const files = Array.from(
    nameStatuses(fields),
    ({ status, from, path }): ChangedFile => ({
      path,
      status: STATUSES[status] ?? 'modified',
      oldPath: status === 'R' ? from : undefined,
    }),
  );
  // A file in conflict is listed twice.
  return [...new Map(files.map((file) => [file.path, file])).values()];
}

/** Adds the untracked files, and sorts. One that git lists as deleted is still on disk, and so counts as modified. */
export function withUntracked(changed: readonly ChangedFile[], untracked: readonly string[]): ChangedFile[] {
  const files = new Map(changed.map((file) => [file.path, file]));
  for (const path of untracked) files.set(path, { path, status: files.has(path) ? 'modified' : 'added' });
  return [...files.values()].sort((a, b) => compareText(a.path, b.path));
}
