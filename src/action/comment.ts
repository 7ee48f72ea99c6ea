// Keeps one comment on the pull request up to date.
import { MARKER } from '../commands/diff/markdown.ts';
import { ApiError, GitHub, type User } from './github.ts';
import { annotate, errorLines, log, type PullRequest, requireEnv } from './runner.ts';

interface Comment {
  readonly id: number;
  readonly body?: string;
  /** Null for a deleted account. */
  readonly user: User | null;
}

export interface Post {
  readonly lines: readonly string[];
  /** If false, the post only updates an earlier comment, so that most pull requests get none. */
  readonly isNews: boolean;
}

/** Anyone can post the marker, and could then edit what we wrote there. So the author has to be the token's. */
async function ownComment(github: GitHub, issue: string): Promise<Comment | undefined> {
  // The token of a workflow or an app has no user, and writes as a bot.
  const self = await github.call<User>('GET', '/user').catch((error: unknown) => {
    if (error instanceof ApiError && error.isForbidden) return undefined;
    throw error;
  });
  for await (const comment of github.list<Comment>(`${issue}/comments`)) {
    const isOwn = self ? comment.user?.login === self.login : comment.user?.type === 'Bot';
    if (isOwn && comment.body?.startsWith(MARKER)) return comment;
  }
  return undefined;
}

async function write(github: GitHub, { number, head }: PullRequest, { lines, isNews }: Post): Promise<string> {
  const repository = `/repos/${requireEnv('GITHUB_REPOSITORY')}`;
  const issue = `${repository}/issues/${number}`;
  const body = [...lines, '', `<sub>For ${head.sha}. Each push updates this comment.</sub>`].join('\n');
  const earlier = await ownComment(github, issue);
  if (!earlier && !isNews) return 'There is nothing to comment on.';
  if (earlier?.body === body) return 'The comment is up to date.';
  const latest = await github.call<PullRequest>('GET', `${repository}/pulls/${number}`);
  if (latest.head.sha !== head.sha) return 'The pull request has a newer commit, whose run writes the comment.';
  if (earlier) await github.call('PATCH', `${repository}/issues/comments/${earlier.id}`, { body });
  else await github.call('POST', `${issue}/comments`, { body });
  return earlier ? 'Updated the comment.' : 'Posted the comment.';
}

/** Never fails the job: the summary has the same text. */
export async function upsertComment(token: string, pullRequest: PullRequest, post: Post): Promise<void> {
  try {
    log([await write(new GitHub(requireEnv('GITHUB_API_URL'), token), pullRequest, post)]);
  } catch (error) {
    if (error instanceof ApiError && error.isForbidden) {
      annotate('notice', [
        'The token may not comment, so the diff is in the job summary alone.',
        'That is usual for a fork. Otherwise, give the job `pull-requests: write`.',
      ]);
    } else annotate('warning', ['The comment was not written. The diff is in the job summary.', ...errorLines(error)]);
  }
}
