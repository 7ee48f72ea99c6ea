// The small part of GitHub's REST API that the action needs.

const TIMEOUT_MS = 30_000;

export class ApiError extends Error {
  /** The token lacks permission, as on a pull request from a fork. False for a rate limit, which also answers 403. */
  readonly isForbidden: boolean;

  constructor({ status, headers }: Response, message: string) {
    super(`GitHub answered ${status}${message && `: ${message}`}`);
    const isLimited =
      headers.has('retry-after') || headers.get('x-ratelimit-remaining') === '0' || /rate limit/i.test(message);
    this.isForbidden = status === 403 && !isLimited;
  }
}

export class GitHub {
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

export interface User {
  readonly login: string;
  readonly type: string;
}
