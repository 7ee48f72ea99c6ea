import { PermsError } from '../core/errors.ts';
import { git, isShallowClone, resolveCommit } from './git.ts';

const MAIN_BRANCHES = ['origin/HEAD', 'origin/main', 'main', 'origin/master', 'master', 'origin/trunk', 'trunk'];
const FETCH_ALL = 'in GitHub Actions, give actions/checkout `fetch-depth: 0`';

export async function requireCommit(root: string, ref: string): Promise<string> {
  const commit = await resolveCommit(root, ref);
  if (commit) return commit;
  if (ref === 'HEAD') throw new PermsError('there is no commit to compare with yet', 'make a first commit');
  const branch = ref.replace(/^origin\//, '');
  const fetch = `git fetch ${(await isShallowClone(root)) ? '--unshallow ' : ''}origin ${branch}:refs/remotes/origin/${branch}`;
  throw new PermsError(
    `there is no commit or branch "${ref}" in this clone`,
    `check the name, or run \`${fetch}\`; ${FETCH_ALL}`,
  );
}

async function firstThatExists(root: string, refs: readonly string[]): Promise<string | undefined> {
  for (const ref of refs) if (await resolveCommit(root, ref)) return ref;
  return undefined;
}

/** Where `head` left the base. A branch that only the remote has counts too, as in most CI checkouts. */
export async function mergeBase(
  root: string,
  base: string | undefined,
  head: string,
): Promise<{ ref: string; commit: string }> {
  const ref =
    (await firstThatExists(root, base === undefined ? MAIN_BRANCHES : [base, `origin/${base}`])) ?? base ?? 'main';
  const commit = (await git(root, ['merge-base', await requireCommit(root, ref), head])).trim();
  if (commit !== '') return { ref, commit };
  throw (await isShallowClone(root))
    ? new PermsError(
        `this shallow clone lacks the commit where the change left ${ref}`,
        `run \`git fetch --unshallow\`; ${FETCH_ALL}`,
      )
    : new PermsError(`the change has no history in common with ${ref}`, 'name another with --base');
}
