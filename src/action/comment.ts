// Keeps one comment on the pull request up to date.
import { MARKER } from '../commands/diff/markdown.ts';
import { annotate, errorLines, log, type PullRequest, requireEnv } from './runner.ts';

const TIMEOUT_MS = 30_000;

class ApiError extends Error {
  /** The token lacks permission, as on a pull request from a fork. False for a rate limit, which also answers 403. */
  readonly isForbidden: boolean;

  constructor({ status, headers }: Response, message: string) {
    super(`GitHub answered ${status}${message && `: ${message}`}`);
    const isLimited =
      headers.has('retry-after') || headers.get('x-ratelimit-remaining') === '0' || /rate limit/i.test(message);
    this.isForbidden = status === 403 && !isLimited;
  }
}

/** The small part of GitHub's REST API that the comment needs. */
class GitHub {
  private readonly api: string;
  private readonly token: string;

  constructor(api: string, token: string) {
    this.api = api;
    this.token = token;
  }

  async call<Answer>(method: string, path: string, body?: unknown): Promise<Answer> {
    return (await this.send(method, this.api + path, body)).json() as Promise<Answer>;
  }

  /** Fetches a page only when the one before is used up. */
  async *list<Item>(path: string): AsyncGenerator<Item> {
    let url: string | undefined = `${this.api}${path}?per_page=100`;
    while (url) {
      if (new URL(url).origin !== new URL(this.api).origin) throw new Error('the next page is on another host');
      const response = await this.send('GET', url);
      yield* (await response.json()) as Item[];
      url = /<([^>]+)>;\s*rel="next"/.exec(response.headers.get('link') ?? '')?.[1];
    }
  }

  private async send(method: string, url: string, body?: unknown): Promise<Response> {
    const response = await fetch(url, {
      method,
      headers: {
        accept: 'application/vnd.github+json',
        authorization: `Bearer ${this.token}`,
        'content-type': 'application/json',
        'user-agent': 'agent-perms',
        'x-github-api-version': '2022-11-28',
      },
      body: body === undefined ? undefined : JSON.stringify(body),
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    if (response.ok) return response;
    const { message = '' } = (await response.json().catch(() => ({}))) as { message?: string };
    throw new ApiError(response, message);
  }
}

interface User {
  readonly login: string;
  readonly type: string;
}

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
