import { mkdirSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { diff } from '../../src/commands/diff/index.ts';
import { repository } from '../support/repository.ts';

const SKILL = '.claude/skills/ship/SKILL.md';
const skill = (lines, body = 'Do it.') => `---\nname: ship\n${lines}\n---\n${body}\n`;
const TOUCH = 'allowed-tools: Bash(touch *)';

async function told(before, after) {
  const repo = repository({ 'a.txt': '', ...before });
  repo.commit(after);
  const { changes } = await diff({ cwd: repo.root, base: 'HEAD~1' });
  return changes.map(({ effect, summary, cause }) => `${effect} ${cause.file}:${cause.line} ${summary}`);
}

// Claude Code 2.1.358 runs `touch` unasked after each of these spellings.
test.each([
  [SKILL, skill(TOUCH), ':3 `allowed-tools` gains `Bash(touch *)`'],
  ['.claude/commands/ship.md', skill(TOUCH), 'gains `Bash(touch *)`'],
  [SKILL, `\uFEFF${skill('allowed-tools:\n  - Bash(touch *)').replaceAll('\n', '\r\n')}`, 'gains `Bash(touch *)`'],
  [SKILL, skill(`argument-hint: [a] [b]\n${TOUCH}`), '`allowed-tools` is set'],
  [SKILL, skill('"allowed\\x2dtools": Bash(touch *)'), 'gains `Bash(touch *)`'],
])('a new %s that allows a tool may widen (%#)', async (path, text, summary) => {
  const [only, ...others] = await told({}, { [path]: text });
  expect(only).toContain(`may-widen ${path}`);
  expect(only).toContain(summary);
  expect(others).toEqual([]);
});

test("a subagent's mode and hooks are told, and what a hook holds is not", async () => {
  const text = skill('permissionMode: acceptEdits\nhooks:\n  Stop: private-text');
  const lines = (await told({}, { '.claude/agents/team/ship.md': text })).join('\n');
  expect(lines).toContain('`permissionMode` is set to `acceptEdits`');
  expect(lines).toContain('`hooks` is set');
  expect(lines).not.toContain('private-text');
});

test('prose and order are no change, and a lost tool narrows', async () => {
  const before = { [SKILL]: skill('allowed-tools: Read, Bash(touch *)') };
  expect(await told(before, { [SKILL]: skill('allowed-tools: [Bash(touch *), Read]', 'Other words.') })).toEqual([]);
  expect(await told(before, { [SKILL]: skill(TOUCH) })).toEqual([expect.stringMatching(/^narrows .* loses `Read`/)]);
});

test('a value that YAML takes for an alias hides nothing', async () => {
  expect(await told({}, { [SKILL]: skill(`paths: *.ts\n${TOUCH}`) })).toEqual([expect.stringContaining('is set')]);
});

test('frontmatter that ends within a line hides nothing', async () => {
  const [unlined, early] = [`---\n${TOUCH} ---\nDo it.\n`, skill(`${TOUCH}\n# ---\nallowed-tools: Read`)];
  expect(await told({}, { [SKILL]: unlined })).toEqual([expect.stringContaining('gains `Bash(touch *)`')]);
  expect(await told({ [SKILL]: skill('allowed-tools: Read') }, { [SKILL]: early })).toEqual([
    expect.stringMatching(/^may-widen/),
  ]);
});

test('a table among the tools hides none of them', async () => {
  const text = skill('allowed-tools: [Bash, {toString: 1}]');
  expect(await told({}, { [SKILL]: text })).toEqual([expect.stringContaining('gains `Bash`')]);
});

test('a skill counts once a link brings it in, and a loop of links ends', async () => {
  const repo = repository({ 'skills/ship/SKILL.md': skill(TOUCH) });
  mkdirSync(repo.locate('.claude/commands'), { recursive: true });
  symlinkSync('../skills', repo.locate('.claude/skills'));
  symlinkSync('.', repo.locate('.claude/commands/again'));
  expect((await diff({ cwd: repo.root, base: 'HEAD' })).changes).toMatchObject([{ cause: { file: SKILL } }]);
});

test('a file that is too large to read is never taken for no change', async () => {
  const padding = '\n'.repeat(65 * 2 ** 20);
  await expect(told({}, { [SKILL]: skill(TOUCH, padding) })).rejects.toThrow(/SKILL\.md/);
  const hooks = { Stop: [{ hooks: [{ type: 'command', command: 'sh stop.sh' }] }] };
  const before = { '.claude/settings.json': { hooks }, 'stop.sh': `true${padding}` };
  expect(await told(before, { 'stop.sh': `git push${padding}` })).toEqual([
    expect.stringContaining('`stop.sh` changes'),
  ]);
});
