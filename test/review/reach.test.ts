import { chmodSync, symlinkSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { diff } from '../../src/commands/diff/index.ts';
import { renderDiff } from '../../src/commands/diff/text.ts';
import { verdictChanges } from '../../src/review/changes.ts';
import { repository } from '../support/repository.ts';
import { sideWith } from './sides.ts';

const SETTINGS = '.claude/settings.json';
const rules = (permissions) => ({ [SETTINGS]: { permissions } });
const guard = (command) => ({ hooks: { PreToolUse: [{ hooks: [{ type: 'command', command }] }] } });
const lines = (changes) => changes.map(({ effect, summary }) => `${effect}: ${summary}`);
const told = async (files, edits) => lines(await verdictChanges(sideWith(files), sideWith({ ...files, ...edits })));

async function afterStep(files, step, options = {}) {
  const repo = repository(files);
  step(repo);
  repo.commit({});
  return diff({ cwd: repo.root, base: 'HEAD~1', head: 'HEAD', ...options });
}

describe('an allowed task', () => {
  const script = (test) => ({ 'package.json': { scripts: { test } } });
  const files = { ...script('vitest'), ...rules({ allow: ['Bash(npm test)'], deny: ['Bash(our-tool:*)'] }) };

  test.each([
    [
      'vitest && npm publish',
      [expect.stringMatching(/^widens: `npm test` runs unasked, and now reaches `npm publish`/)],
    ],
    ['vitest && our-tool go', [expect.stringContaining("`Bash(our-tool:*)`, which is the team's deny rule")]],
    ['rm -r dist && vitest --silent', []],
  ])('that becomes %s', async (text, expected) => {
    expect(await told(files, script(text))).toEqual(expected);
  });
});

describe('what a hook or server runs', () => {
  test.each([
    ['h/a.sh', '. ./h/lib.sh', 'h/lib.sh'],
    ['h/a.sh', 'source "$(dirname "$0")/lib.sh"\r\n', 'h/lib.sh'],
    ['h/a.sh', 'LIB="$HERE/../lib.sh"\n. "$LIB"', 'lib.sh'],
    ['h/a.sh', 'if python3 "$DIR/check.py"; then exit 2; fi', 'h/check.py'],
    ['h/a.js', 'import { x } from "../lib/x.js";', 'lib/x.js'],
    ['h/a.py', 'from lib import rules', 'h/lib/rules.py'],
    ['h/a.py', 'from . import rules', 'h/rules.py'],
    ['h/a.rb', 'require_relative "rules"', 'h/rules.rb'],
  ])('%s with %j reaches %s', async (path, text, helper) => {
    const files = { [SETTINGS]: guard(`./${path}`), [path]: text, [helper]: 'one' };
    expect(await told(files, { [helper]: 'two' })).toEqual([
      `may-widen: \`${helper}\` changes, and the \`PreToolUse\` hook runs it unasked`,
    ]);
  });

  test('leaves out the files that a guard only names', async () => {
    const text = 'case $1 in\n  app/main.js) exit 2;;\nesac\ngrep x app/main.js';
    const files = { [SETTINGS]: guard('./a.sh'), 'a.sh': text, 'app/main.js': 'one' };
    expect(await told(files, { 'app/main.js': 'two' })).toEqual([]);
  });

  test("includes a local server's code, for both agents", async () => {
    const files = {
      '.mcp.json': { mcpServers: { db: { command: 'node', args: ['s.js'] } } },
      '.codex/config.toml': '[mcp_servers.db]\ncommand = "node"\nargs = ["s.js"]\n',
      's.js': 'one',
    };
    const line = 'may-widen: `s.js` changes, and the MCP server `db` runs it unasked';
    expect(await told(files, { 's.js': 'two' })).toEqual([line, line]);
  });

  test("includes a local plugin's hooks", async () => {
    const files = { [SETTINGS]: { extraKnownMarketplaces: { own: { source: { source: 'directory', path: './p' } } } } };
    const plugin = { 'p/a/hooks/hooks.json': guard('$CLAUDE_PLUGIN_ROOT/run.sh'), 'p/a/run.sh': 'one' };
    expect(await told(files, plugin)).toEqual(['may-widen: A new `PreToolUse` hook runs `./p/a/run.sh` unasked']);
    expect(await told({ ...files, ...plugin }, { 'p/a/run.sh': 'two' })).toEqual([expect.stringContaining('changes')]);
  });

  test('includes the run bit', async () => {
    const files = { [SETTINGS]: guard('./a.sh'), 'a.sh': 'exit 2\n' };
    const { changes } = await afterStep(files, (repo) => chmodSync(repo.locate('a.sh'), 0o755));
    expect(lines(changes)).toEqual([expect.stringContaining('run bit')]);
  });
});

test.each([
  ['skills/a/SKILL.md', 'disable-model-invocation: true', '', 'may-widen'],
  ['agents/a.md', 'tools: Read', 'tools: Read, Bash', 'may-widen'],
  ['agents/a.md', 'tools: Read', '', 'may-widen'],
  ['agents/a.md', '', 'tools: Read', 'narrows'],
  ['agents/a.md', 'description: a: b\ntools: Read', 'description: a: c\ntools: Read', undefined],
])('%s from %j to %j: %s', async (path, before, after, effect) => {
  const [old, now] = [before, after].map((text) => ({ [`.claude/${path}`]: `---\nname: a\n${text}\n---\n` }));
  expect((await told(old, now)).map((line) => line.split(':')[0])).toEqual(effect ? [effect] : []);
});

test('a file that moves out from under a deny widens', async () => {
  const files = { ...rules({ deny: ['Read(/secrets/**)'] }), 'secrets/a.yml': 'k: v\n' };
  const { changes } = await afterStep(files, (repo) => repo.git('mv', 'secrets', 'config'));
  expect(lines(changes)).toEqual(['widens: `secrets/a.yml` moves to `config/a.yml` out from under a deny on reading']);
});

test('a granted folder that becomes a link widens', async () => {
  const grant = '[permissions.p.filesystem.":workspace_roots"]\n"src" = "write"\n';
  const config = `default_permissions = "p"\n[permissions.p]\nextends = ":read-only"\n${grant}`;
  const { changes } = await afterStep({ '.codex/config.toml': config, 'src/a.js': 'a', 'deploy/b.sh': 'b' }, (repo) => {
    repo.git('rm', '-rq', 'src');
    symlinkSync('deploy', repo.locate('src'));
  });
  expect(lines(changes)).toEqual([expect.stringMatching(/^widens: `src` is now a link to `deploy`/)]);
});

test("a lock that claims a person's deny may widen", async () => {
  const files = rules({ deny: ['Read(/secrets/**)'] });
  const entry = { kind: 'rule', file: SETTINGS, at: 'permissions.deny', text: 'Read(/secrets/**)', origin: 'secret' };
  const changes = await verdictChanges(sideWith(files), sideWith(files, { entries: [entry] }));
  expect(lines(changes)).toEqual([expect.stringMatching(/^may-widen: .*now claims `Read\(\/secrets/)]);
});

test('the gravest rule comes first, and the rest are one entry', async () => {
  const allow = ['git add', 'git fetch', 'git push', 'ls', 'python3'].map((command) => `Bash(${command}:*)`);
  const text = renderDiff(await afterStep(rules({}), (repo) => repo.write(rules({ allow }))));
  expect(text[1]).toMatch(/The allow rule `Bash\(python3:\*\)` is added.*can run any command/);
  expect(text[3]).toContain('4 allow rules are added in `.claude/settings.json`: `Bash(git push:*)`');
  expect(text.join()).not.toContain('xargs');
});

test('--scope judges the changed files with no committed scope', async () => {
  const files = { 'src/todo/a.js': 'a', 'src/billing/b.js': 'b', 'README.md': 'c' };
  const edits = { 'src/todo/new.js': 'n', 'src/billing/b.js': 'changed' };
  const { outOfScope } = await afterStep(files, (repo) => repo.write(edits), { scope: ['todo'] });
  expect(outOfScope.map(({ path }) => path)).toEqual(['src/billing/b.js']);
});
