// Which files a range of commits, one commit or a merged pull request changed.
import { PermsError } from '../util/errors.ts';
import { git, gitFields, isShallowClone, nameStatuses, renameOption, resolveCommit } from './git.ts';

const MOST_COMMITS = 5000;
/** `#123`, `!123`, a bare `123`, or the address of a pull request. */
const PULL_REQUEST = /^(?:[#!]|https?:.*\/(?:pull|pull-requests|merge_requests)\/|(?=\d{1,6}$))(\d+)(?:\/\w*)?$/;
const RANGE_HELP = 'give a range such as main..my-branch, one commit, or a merged pull request such as "#123"';
const SHALLOW_HELP = 'this clone is shallow: run `git fetch --unshallow`, or in CI set fetch-depth to 0';

export interface Changes {
  readonly commits: number;
  readonly warnings: readonly string[];
  /** Under today's names. Some may have been deleted. */
  readonly files: ReadonlyMap<string, { readonly isNew: boolean }>;
}

/** In a shallow clone the likeliest cause is the missing history, so the help says that instead. */
async function rangeError(root: string, message: string, help = RANGE_HELP): Promise<PermsError> {
  return new PermsError(message, (await isShallowClone(root)) ? SHALLOW_HELP : help);
}

async function commitOf(root: string, ref: string): Promise<string> {
  const commit = await resolveCommit(root, ref);
  if (!commit) throw await rangeError(root, `"${ref}" is not a commit in this repository`);
  return commit;
}

/** The commit that merged a pull request, found by the message that GitHub, GitLab or Bitbucket gives it. */
async function mergeOf(root: string, number: string): Promise<string> {
  const inSubject = new RegExp(`^Merge pull request #${number} |\\((?:pull request )?[#!]${number}\\)$`);
  const inBody = new RegExp(`^See merge request \\S*!${number}$`, 'm');
  const options = ['-z', '--no-show-signature', '--format=%H%n%B', '-E', `--grep=[#!]${number}([^0-9]|$)`];
  const found = await gitFields(root, ['log', ...options, await commitOf(root, 'HEAD'), '--']);
  const merge = found
    .map((text) => text.split('\n'))
    .findLast(([, subject = '', ...body]) => inSubject.test(subject) || inBody.test(body.join('\n')));
  if (merge?.[0]) return merge[0];
  const help = 'pull the branch that it was merged into, or give its commits as FIRST^..LAST';
  throw await rangeError(root, `no commit on this branch says that it merged #${number}`, help);
}

/** The last commit, and the one before the first. For a merge commit that is its first parent, so its branch counts. */
async function endsOf(root: string, range: string): Promise<{ base: string; tip: string }> {
  const [, from, to] = /^(.*?)\.{2,3}(.*)$/s.exec(range) ?? [];
  if (from !== undefined)
    return { base: await commitOf(root, from || 'HEAD'), tip: await commitOf(root, to || 'HEAD') };
  const number = PULL_REQUEST.exec(range)?.[1];
  const tip = number ? await mergeOf(root, number) : await commitOf(root, range.replace(/\^!$/, ''));
  const base = await resolveCommit(root, `${tip}^`);
  if (base) return { base, tip };
  throw await rangeError(root, `"${range}" has no commit before it, so it would take every file`);
}

/** A branch with more than its last commit still to merge. */
async function isUnmergedBranch(root: string, name: string, beforeLast: string): Promise<boolean> {
  const isBranch =
    (await resolveCommit(root, `refs/heads/${name}`)) ?? (await resolveCommit(root, `refs/remotes/${name}`));
  return isBranch !== undefined && (await git(root, ['rev-list', '-1', `HEAD..${beforeLast}`, '--'])) !== '';
}

export async function changesOf(root: string, range: string): Promise<Changes> {
  const { base, tip } = await endsOf(root, range.trim());
  const span = `${base}..${tip}`;
  const [total, roots, renames] = await Promise.all([
    git(root, ['rev-list', '--count', '--no-merges', span, '--']),
    git(root, ['rev-list', '--max-parents=0', span, '--']),
    renameOption(root),
  ]);
  const commits = Number(total);
  if (commits === 0)
    throw new PermsError(
      `${range} holds no commits`,
      'the older end comes first. For a branch that is merged already, give its merge commit',
    );
  if (commits > MOST_COMMITS)
    throw new PermsError(
      `${range} holds more than ${MOST_COMMITS} commits`,
      'give only the commits of the sample task',
    );
  if (roots !== '')
    throw await rangeError(root, `${range} reaches a commit with none before it, so it would take every file`);

  const warnings: string[] = [];
  if (commits === 1 && !range.includes('..') && (await isUnmergedBranch(root, range, base))) {
    warnings.push(`${range} is read as its last commit only. For the whole branch, give HEAD..${range}.`);
  }

  const format = ['--name-status', renames, '-z'];
  const oldestFirst = ['--no-merges', '--reverse', '--topo-order'];
  const [during, since] = await Promise.all([
    gitFields(root, ['log', ...oldestFirst, '--no-show-signature', '--format=', ...format, span, '--']),
    gitFields(root, ['diff', '--diff-filter=R', ...format, tip, await commitOf(root, 'HEAD'), '--']),
  ]);
  const files = new Map<string, { isNew: boolean }>();
  for (const { status, from, path } of nameStatuses(during)) {
    const known = files.get(from);
    files.delete(from);
    // A file that was added and deleted within the range is left out.
    if (status !== 'D' || !known?.isNew) files.set(path, known ?? { isNew: status === 'A' });
  }
  const today = new Map([...nameStatuses(since)].map(({ from, path }) => [from, path]));
  return { commits, warnings, files: new Map([...files].map(([path, change]) => [today.get(path) ?? path, change])) };
}
