// Which files a range of commits, one commit or a merged pull request changed.
import { PermsError } from '../util/errors.ts';
import { git, gitFields, isShallowClone, renameOption, resolveCommit } from './git.ts';

const MOST_COMMITS = 5000;
const FORMS = 'give a range such as main..my-branch, one commit, or a merged pull request such as "#123"';
const DEEPEN = 'this clone is shallow: run `git fetch --unshallow`, or in CI set fetch-depth to 0';

export interface Changes {
  readonly commits: number;
  readonly warnings: readonly string[];
  /** Under today's names. Some may have been deleted. */
  readonly files: ReadonlyMap<string, { readonly isNew: boolean }>;
}

async function commitOf(root: string, ref: string): Promise<string> {
  const commit = await resolveCommit(root, ref);
  if (!commit)
    throw new PermsError(`"${ref}" is not a commit in this repository`, (await isShallowClone(root)) ? DEEPEN : FORMS);
  return commit;
}

/** By the messages that GitHub, GitLab and Bitbucket give a merge or a squash. */
async function mergeOf(root: string, number: string): Promise<string> {
  const inSubject = new RegExp(`^Merge pull request #${number} |\\((?:pull request )?[#!]${number}\\)$`);
  const inBody = new RegExp(`^See merge request \\S*!${number}$`, 'm');
  const found = await gitFields(root, [
    'log',
    '-z',
    '--no-show-signature',
    '--format=%H%n%B',
    '-E',
    `--grep=[#!]${number}([^0-9]|$)`,
    await commitOf(root, 'HEAD'),
    '--',
  ]);
  const merge = found
    .map((text) => text.split('\n'))
    .findLast(([, subject = '', ...body]) => inSubject.test(subject) || inBody.test(body.join('\n')));
  if (merge?.[0]) return merge[0];
  throw new PermsError(
    `no commit on this branch says that it merged #${number}`,
    (await isShallowClone(root))
      ? DEEPEN
      : 'pull the branch that it was merged into, or give its commits as FIRST^..LAST',
  );
}

/** The last commit, and the one before the first. A single commit counts from its first parent, so a merge is its branch. */
async function endsOf(root: string, range: string): Promise<{ base: string; tip: string }> {
  const [, from, to] = /^(.*?)\.{2,3}(.*)$/s.exec(range) ?? [];
  if (from !== undefined)
    return { base: await commitOf(root, from || 'HEAD'), tip: await commitOf(root, to || 'HEAD') };
  const number = /^(?:[#!]|https?:.*\/(?:pull|pull-requests|merge_requests)\/|(?=\d{1,6}$))(\d+)(?:\/\w*)?$/.exec(
    range,
  )?.[1];
  const tip = number ? await mergeOf(root, number) : await commitOf(root, range.replace(/\^!$/, ''));
  const base = await resolveCommit(root, `${tip}^`);
  if (base) return { base, tip };
  throw new PermsError(
    `"${range}" has no commit before it, so it would take every file`,
    (await isShallowClone(root)) ? DEEPEN : FORMS,
  );
}

/** A branch with more than its last commit still to merge. */
async function isUnmergedBranch(root: string, name: string, beforeLast: string): Promise<boolean> {
  const isBranch =
    (await resolveCommit(root, `refs/heads/${name}`)) ?? (await resolveCommit(root, `refs/remotes/${name}`));
  return isBranch !== undefined && (await git(root, ['rev-list', '-1', `HEAD..${beforeLast}`, '--'])) !== '';
}

function* changesIn(fields: readonly string[]): Generator<{ status: string; from: string; path: string }> {
  for (let index = 0; index < fields.length; ) {
    const status = (fields[index++] ?? '').trim().charAt(0);
    const from = fields[index++] ?? '';
    yield { status, from, path: status === 'R' ? (fields[index++] ?? '') : from };
  }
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
    throw new PermsError(
      `${range} reaches a commit with none before it, so it would take every file`,
      (await isShallowClone(root)) ? DEEPEN : FORMS,
    );

  const warnings: string[] = [];
  if (commits === 1 && !range.includes('..') && (await isUnmergedBranch(root, range, base))) {
    warnings.push(`${range} is read as its last commit only. For the whole branch, give HEAD..${range}.`);
  }

  const format = ['--name-status', renames, '--no-relative', '-z'];
  const [during, since] = await Promise.all([
    gitFields(root, [
      'log',
      '--no-merges',
      '--reverse',
      '--topo-order',
      '--no-show-signature',
      '--format=',
      ...format,
      span,
      '--',
    ]),
    gitFields(root, ['diff', '--diff-filter=R', ...format, tip, await commitOf(root, 'HEAD'), '--']),
  ]);
  const files = new Map<string, { isNew: boolean }>();
  for (const { status, from, path } of changesIn(during)) {
    const known = files.get(from);
    files.delete(from);
    // A file that came and went within the sample is no part of the task.
    if (status !== 'D' || !known?.isNew) files.set(path, known ?? { isNew: status === 'A' });
  }
  const today = new Map([...changesIn(since)].map(({ from, path }) => [from, path]));
  return { commits, warnings, files: new Map([...files].map(([path, change]) => [today.get(path) ?? path, change])) };
}
