// A reviewer accepts the widenings of a commit by approving it with `/perms accept` in the review's text.
// A review is used, and not a comment, since GitHub ties it to a commit and lets no author approve their own work.
import { diff } from '../commands/diff/index.ts';
import { diffFails } from '../commands/shared/fail-on.ts';
import { resolveCommit } from '../repo/git.ts';
import { GitHub, type User } from './github.ts';
import { annotate, errorLines, type Inputs, type PullRequest, requireEnv } from './runner.ts';

export const ACCEPT = '/perms accept';

interface Review {
  readonly user: User | null;
  readonly state: string;
  readonly body?: string | null;
  readonly commit_id: string;
}

export interface Acceptance {
  readonly reviewer: string;
  readonly commit: string;
}

/** Each reviewer's latest acceptance, unless they have asked for changes since or the review was dismissed. */
async function acceptances(
  github: GitHub,
  repository: string,
  { number, user: author }: PullRequest,
): Promise<Acceptance[]> {
  const latest = new Map<string, string>();
  for await (const { user, state, body, commit_id } of github.list<Review>(`${repository}/pulls/${number}/reviews`)) {
    if (user?.type !== 'User' || user.login === author?.login) continue;
    if (state === 'CHANGES_REQUESTED') latest.delete(user.login);
    if (state === 'APPROVED' && body?.split('\n').some((line) => line.trim() === ACCEPT))
      latest.set(user.login, commit_id);
  }
  return [...latest].map(([reviewer, commit]) => ({ reviewer, commit }));
}

/** Anyone can approve a pull request of a public repository. */
async function canWrite(github: GitHub, repository: string, login: string): Promise<boolean> {
  const path = `${repository}/collaborators/${encodeURIComponent(login)}/permission`;
  return ['admin', 'write'].includes((await github.call<{ permission: string }>('GET', path)).permission);
}

async function widensSince({ cwd, thresholds }: Inputs, commit: string, head: string): Promise<boolean> {
  if (commit === head) return false;
  if (!(await resolveCommit(cwd, commit))) {
    annotate('notice', [
      `The accepted commit ${commit.slice(0, 8)} is not in the checkout.`,
      'Give actions/checkout `fetch-depth: 0`. After a rebase, accept again.',
    ]);
    return true;
  }
  const widenings = thresholds.filter((threshold) => threshold !== 'out-of-scope');
  return diffFails(await diff({ cwd, base: commit, head }), widenings);
}

/** An acceptance that still holds. Where GitHub cannot be asked, there is none. */
export async function findAcceptance(inputs: Inputs): Promise<Acceptance | undefined> {
  const { token, pullRequest } = inputs;
  if (!token || !pullRequest) return undefined;
  try {
    const github = new GitHub(requireEnv('GITHUB_API_URL'), token);
    const repository = `/repos/${requireEnv('GITHUB_REPOSITORY')}`;
    for (const each of await acceptances(github, repository, pullRequest)) {
      if (!(await canWrite(github, repository, each.reviewer))) continue;
      if (!(await widensSince(inputs, each.commit, pullRequest.head.sha))) return each;
    }
  } catch (error) {
    annotate('warning', ['The reviews could not be read, so no widening counts as accepted.', ...errorLines(error)]);
  }
  return undefined;
}
