// GitHub's REST API for comments and reviews, on loopback, as its documentation describes it.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

export const BOT = { login: 'github-actions[bot]', type: 'Bot' };
export const PERSON = { login: 'maintainer', type: 'User' };
const AUTHORS = { write: BOT, read: BOT, personal: PERSON };
const FORBIDDEN = [403, { message: 'Resource not accessible by integration' }];
const LONGEST_BODY = 65_536;

/** It knows the tokens `write`, `read` and `personal`, and pull request 7 of team/project. */
export async function mockGitHub() {
  const github = {
    url: '',
    head: '',
    comments: [],
    reviews: [],
    writes: [],
    isLimited: false,
    close: () => server.close(),
  };

  function page({ searchParams }) {
    const size = Math.min(100, Number(searchParams.get('per_page') ?? 30));
    const at = Number(searchParams.get('page') ?? 1);
    const last = Math.ceil(github.comments.length / size);
    const links = Object.entries({ prev: at > 1 && at - 1, next: at < last && at + 1, last: at < last && last })
      .filter(([, to]) => to)
      .map(([rel, to]) => `<${github.url}/repositories/1/issues/7/comments?per_page=${size}&page=${to}>; rel="${rel}"`);
    return [200, github.comments.slice((at - 1) * size, at * size), links.length ? { link: links.join(', ') } : {}];
  }

  async function answer(request) {
    const url = new URL(request.url, github.url);
    const token = request.headers.authorization?.replace('Bearer ', '');
    const path = url.pathname.replace('/api/v3', '').replace(/^\/(repos\/team\/project|repositories\/1)\//, '');
    const route = `${request.method} ${path}`;
    if (!AUTHORS[token]) return [401, { message: 'Bad credentials' }];
    if (github.isLimited) return [403, { message: 'API rate limit exceeded' }, { 'x-ratelimit-remaining': '0' }];
    if (route === 'GET /user') return token === 'personal' ? [200, PERSON] : FORBIDDEN;
    if (route === 'GET pulls/7') return [200, { number: 7, head: { sha: github.head } }];
    if (route === 'GET pulls/7/reviews') return [200, github.reviews];
    const [, login] = /^GET collaborators\/(.+)\/permission$/.exec(route) ?? [];
    if (login) return [200, { permission: login === 'stranger' ? 'read' : 'write' }];
    if (route === 'GET issues/7/comments') return page(url);
    const edited = github.comments.find(({ id }) => route === `PATCH issues/comments/${id}`);
    if (!edited && route !== 'POST issues/7/comments') return [404, { message: 'Not Found' }];
    if (token === 'read') return FORBIDDEN;
    const { body } = await json(request);
    if (!body || body.length > LONGEST_BODY) return [422, { message: 'Validation Failed' }];
    github.writes.push(route);
    if (edited) return [200, Object.assign(edited, { body })];
    github.comments.push({ id: github.comments.length + 1, user: AUTHORS[token], body });
    return [201, github.comments.at(-1)];
  }

  const server = createServer(async (request, response) => {
    const [status, body, headers] = await answer(request);
    response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  // As on GitHub Enterprise Server, the API lies under a path.
  github.url = `http://127.0.0.1:${server.address().port}/api/v3`;
  return github;
}
