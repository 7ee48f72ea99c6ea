import { chmodSync, cpSync, utimesSync } from 'node:fs';
import { expect, test } from 'vitest';
import { diff } from '../../src/commands/diff/index.ts';
import { init } from '../../src/commands/init/index.ts';
import { lint } from '../../src/commands/lint/index.ts';
import { repository } from '../support/repository.ts';
import { COMMANDS, contentsOf, PROJECT, refusalOf, SETTINGS } from './support.ts';

/** A program in the repository, which leaves a trace in the home folder. */
function plant(repo, path) {
  repo.write({ [path]: `#!/bin/sh\necho ${path} >> '${repo.locate('~/ran')}'\n` });
  chmodSync(repo.locate(path), 0o755);
  return repo.locate(path);
}

const trace = (repo) => (repo.exists('~/ran') ? repo.read('~/ran') : '');

test('git runs no hook, monitor, filter or converter that the repository holds', async () => {
  const repo = repository({ ...PROJECT, '.gitattributes': '*.js filter=tidy diff=show\n' });
  for (const [key, value] of Object.entries({
    'core.hooksPath': '.husky',
    'core.fsmonitor': plant(repo, 'tools/monitor'),
    'filter.tidy.clean': plant(repo, 'tools/clean'),
    'filter.tidy.required': 'true',
    'diff.show.textconv': plant(repo, 'tools/textconv'),
    'diff.external': plant(repo, 'tools/external'),
  }))
    repo.git('config', key, value);
  plant(repo, '.husky/post-index-change');
  for (const [index, run] of Object.values(COMMANDS).entries()) {
    for (const path of ['src/cart/index.js', SETTINGS]) utimesSync(repo.locate(path), index + 1, index + 1);
    await run(repo.root);
  }
  expect(trace(repo)).toBe('');
});

test('a committed folder that poses as a git repository is not taken for one', async () => {
  const repo = repository(PROJECT);
  cpSync(repo.locate('.git'), repo.locate('docs'), { recursive: true });
  repo.write({
    'docs/config': `[core]\nrepositoryformatversion = 0\nworktree = .\nfsmonitor = ${plant(repo, 'docs/run')}\n`,
  });
  expect(await refusalOf(() => init({ cwd: repo.locate('docs') }))).toMatch(/bare/);
  expect(trace(repo)).toBe('');
});

test.each([
  ['.claude', '~/outside'],
  [SETTINGS, '~/outside/settings.json'],
  [SETTINGS, '~/outside/new.json'],
  ['.perms', '~/outside'],
  ['.codex/rules', '~/outside'],
  ['AGENTS.md', '~/outside/notes.md'],
  ['.claude', '.git/hooks'],
])('a link at %s to %s is not written through', async (link, target) => {
  const outside = { 'settings.json': JSON.stringify(PROJECT[SETTINGS]), 'notes.md': 'mine\n' };
  const repo = repository({ 'deploy/prod.sh': '', 'src/cart/a.js': '' });
  for (const [name, text] of Object.entries(outside)) repo.write({ [`~/outside/${name}`]: text });
  repo.link(link, repo.locate(target));
  repo.commit();
  await refusalOf(() => init({ cwd: repo.root, agent: 'all', byFeature: ['cart'], unattended: true }));
  await refusalOf(() => lint({ cwd: repo.root, fix: true }));
  expect(contentsOf(repo.locate('~/outside'))).toEqual(outside);
  expect(repo.exists('.git/hooks/settings.json')).toBe(false);
});

test.each(['../outside.md', '~/outside.md', '.git/config'])('a lock that claims %s cannot delete it', async (path) => {
  const repo = repository(PROJECT);
  await init({ cwd: repo.root, agent: 'all' });
  repo.write({ '~/outside.md': 'mine\n' });
  const file = path.startsWith('~') ? repo.locate(path) : path;
  const before = repo.read(path);
  repo.write({ '.perms/lock.json': repo.read('.perms/lock.json').replace(/"\.codex\/[^"]*"/g, JSON.stringify(file)) });
  await refusalOf(() => init({ cwd: repo.root }));
  expect(repo.read(path)).toBe(before);
});

test('a report is not written through a linked folder', () => {
  const repo = repository({ ...PROJECT, '~/outside/index.html': 'mine' });
  repo.link('out', repo.locate('~/outside'));
  expect(repo.perms(['report', '--output', 'out/index.html']).status).toBe(2);
  expect(repo.read('~/outside/index.html')).toBe('mine');
});

test('links that loop, or lead to a device, cause no hang', async () => {
  const repo = repository(PROJECT);
  const links = { a: 'b', b: 'a', 'src/up': '..', '.codex': '.codex', 'coverage/lcov.info': '/dev/zero' };
  for (const [link, target] of Object.entries(links)) repo.link(link, target);
  repo.commit();
  for (const run of Object.values(COMMANDS)) await refusalOf(() => run(repo.root));
  expect((await diff({ cwd: repo.root, base: 'HEAD~1', head: 'HEAD' })).summary.changedFiles).toBe(5);
});

test('names, rules and reasons put no control character on the terminal', () => {
  const active = '\u001b]0;x\u0007\u009b2J\u202e\r';
  const repo = repository(PROJECT);
  repo.git('checkout', '-qb', 'change');
  repo.commit({
    [`deploy/${active}.sh`]: '',
    [`src/cart/${active}/.env`]: '',
    'package.json': { scripts: { [`deploy${active}`]: `terraform apply ${active}` } },
    '.mcp.json': { mcpServers: { [`stripe${active}`]: { command: active } } },
    [SETTINGS]: { [active]: 1, permissions: { allow: [`Bash(${active} *)`, active], deny: [`Write(${active})`] } },
    '.codex/rules/a.rules': `prefix_rule(pattern=["x"], decision="forbidden", justification="\\x1b[2J")\n`,
    '.perms/config.jsonc': { version: 1, tests: [{ bash: active, expect: 'deny', reason: active }] },
  });
  for (const args of [
    ['lint'],
    ['lint', '--format', 'github'],
    ['lint', '--fix', '--dry-run'],
    ['explain', `deploy/${active}.sh`, '--bash', 'x'],
    ['test'],
    ['diff'],
    ['diff', '--format', 'markdown'],
    ['init', '--by-feature', 'cart', '--by-coverage', '--dry-run'],
  ]) {
    const { status, stdout, stderr } = repo.perms(args);
    expect(status, stderr).toBeLessThan(2);
    expect(stdout + stderr, args.join(' ')).not.toMatch(/[^\P{Cc}\n]|\u202e/u);
  }
});
