import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { example } from '../support/example.ts';
import { BIN, PROJECT_ROOT } from '../support/repository.ts';
import { PAGES, WRITTEN_PAGES } from './manual.ts';

const TOOLS = execFileSync('which', ['git', 'sh', 'bash', 'sed', 'mv', 'mkdir', 'false'], { encoding: 'utf8' })
  .trim()
  .split('\n');

/** A shell in the repository. Its PATH holds only what the manual uses, so no installed agent is in reach. */
function shellIn(repo) {
  for (const path of TOOLS) repo.link(`~/bin/${path.split('/').at(-1)}`, path);
  repo.link('~/bin/node', process.execPath);
  repo.link('~/bin/perms', BIN);
  repo.write({ '~/.gitconfig': '[user]\nname = test\nemail = test@example.com\n' });
  const options = { cwd: repo.root, env: { ...repo.env, PATH: repo.locate('~/bin') }, encoding: 'utf8' };
  return (line) => {
    // A line of plain words needs neither a shell nor a new process. Only `cap run` prints to standard error first.
    const [, words] = /^(perms [\w ./=-]*)(#.*)?$/.exec(line) ?? [];
    if (words && !/--live|cap run/.test(words)) {
      const { status, stdout, stderr } = repo.perms(words.trim().split(/ +/).slice(1));
      return { status, stdout: stdout + stderr };
    }
    return spawnSync('bash', ['--norc', '-c', `exec 2>&1; ${line}`], options);
  };
}

function patternOf(shown) {
  const literal = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  const lines = shown.map((line) => (line === '…' ? '(?:.*\\n)*' : `${line.split('…').map(literal).join('.*')}\\n`));
  return new RegExp(`^${lines.join('')}$`);
}

/** The example with rules, and with the branches and files that the manual's command lines name. */
function prepared() {
  const repo = example();
  cpSync(join(PROJECT_ROOT, 'fixtures/logs/codex/0.177.3/sessions'), repo.locate('ci-logs'), { recursive: true });
  repo.write({ 'web/lcov.info': repo.read('coverage/lcov.info') });
  expect(repo.perms(['init', '--by-coverage', 'coverage/lcov.info', 'coverage/coverage.out']).status).toBe(0);
  repo.commit();
  repo.git('switch', '-q', '-c', 'sample');
  repo.commit({ 'app/api/note.go': 'package api\n' });
  repo.git('switch', '-q', 'main');
  return repo;
}

const pagesWith = (find) =>
  WRITTEN_PAGES.map((page) => ({ path: page.path, found: find(page) })).filter(({ found }) => found.length > 0);

const transcripts = pagesWith((page) => page.blocks('console').join('').split(/^\$ /m).slice(1));

test.each(transcripts)('the commands of $path print what it shows', ({ found }) => {
  const run = shellIn(example());
  for (const step of found) {
    const [line, ...shown] = step.trimEnd().split('\n');
    const { status, stdout } = run(line);
    expect(stdout, line).toMatch(patternOf(shown));
    expect([0, 1], `${line}\n${stdout}`).toContain(status);
  }
});

const commandLines = pagesWith(
  (page) =>
    page
      .blocks('sh')
      .join('')
      .match(/^perms .*/gm) ?? [],
);

test.each(commandLines)('the command lines of $path run', ({ found }) => {
  const run = shellIn(prepared());
  for (const line of found) {
    const { status, stdout } = run(line);
    if (line.includes('--live')) expect(stdout, line).toMatch(/^error: .*claude/);
    else expect(status, `${line}\n${stdout}`).toBe(0);
  }
});

test.each(pagesWith((page) => page.blocks('jsonc')))('init takes the configs of $path', ({ found }) => {
  const repo = example({
    'app/routes.go': 'package app\n',
    'ui/tasklists/list.ts': '',
    'packages/api/package.json': {},
    'node_modules/@acme/policy/perms.jsonc': { version: 1 },
  });
  for (const block of found) {
    repo.write({ '.perms/config.jsonc': /^\{/m.test(block) ? block : `{ "version": 1,\n${block}}` });
    const { status, stderr } = repo.perms(['init', '--by-coverage', '--dry-run']);
    expect(status, stderr).toBe(0);
  }
});

test("the library's example prints what its page shows", () => {
  const page = PAGES.find(({ path }) => path === 'docs/library.md');
  const repo = prepared();
  repo.link('~/node_modules/agent-perms', PROJECT_ROOT);
  repo.write({ '~/example.mjs': page.blocks('js')[0] });
  expect(shellIn(repo)('node ~/example.mjs').stdout).toBe(page.blocks('text')[0]);
});
