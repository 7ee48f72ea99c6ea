import { stripVTControlCharacters } from 'node:util';
import { beforeAll, describe, expect, test, vi } from 'vitest';
import { explain } from '../../src/commands/explain/index.ts';
import { renderExplain } from '../../src/commands/explain/text.ts';
import { init } from '../../src/commands/init/index.ts';
import { repository } from '../support/repository.ts';

const SETTINGS = '.claude/settings.json';
const LOCAL = '.claude/settings.local.json';

async function ask(repo, call, { cwd = '.', mode = undefined } = {}) {
  vi.stubEnv('HOME', repo.home);
  const result = await explain({ cwd: repo.locate(cwd), calls: [call], agent: 'claude', mode });
  vi.unstubAllEnvs();
  const text = stripVTControlCharacters(renderExplain(result).join('\n'));
  return { ...result.results[0], notes: result.notes.join('\n'), text };
}

describe("a person's rules", () => {
  const permissions = {
    allow: ['Edit(/deploy/**)', 'Bash(git *)', 'WebFetch(domain:*.a.test)'],
    deny: ['Edit(/deploy/prod.sh)', 'Bash(git push *)', 'mcp__db'],
  };
  const files = { 'deploy/prod.sh': '', 'deploy/dev.sh': '', 'web/a.ts': '' };
  const repo = repository({
    ...files,
    [SETTINGS]: { permissions },
    '~/.claude/settings.json': { permissions: { ask: ['Edit(prod.sh)'] } },
  });

  test('gives the rule with its place, and the rules that it beat in every file', async () => {
    const { verdict, certain, rule, beaten, lift, text } = await ask(repo, { edit: 'deploy/prod.sh' });
    expect({ verdict, certain, lift }).toEqual({ verdict: 'deny', certain: true, lift: undefined });
    expect(rule).toEqual({ text: 'Edit(/deploy/prod.sh)', verdict: 'deny', file: SETTINGS, line: 9 });
    expect(beaten.map((each) => each.text)).toEqual(['Edit(prod.sh)', 'Edit(/deploy/**)']);
    expect(text).toContain(`beats     allow Edit(/deploy/**)  ${SETTINGS}:4`);
  });

  test.each([
    [{ bash: 'git log && sudo git push' }, 'deny', 'Bash(git push *)'],
    [{ bash: 'echo x > deploy/prod.sh' }, 'deny', 'Edit(/deploy/prod.sh)'],
    [{ fetch: 'https://b.a.test/x' }, 'allow', 'WebFetch(domain:*.a.test)'],
    [{ tool: 'mcp__db__query' }, 'deny', 'mcp__db'],
    [{ write: 'deploy\\new.sh' }, 'allow', 'Edit(/deploy/**)'],
    [{ read: 'web/a.ts' }, 'allow', undefined],
  ])('%j is %s by %s', async (call, verdict, rule) => {
    const answer = await ask(repo, call);
    expect([answer.call, answer.verdict, answer.rule?.text]).toEqual([call, verdict, rule]);
  });

  test('follows the mode', async () => {
    expect((await ask(repo, { edit: 'web/a.ts' }, { mode: 'dontAsk' })).verdict).toBe('deny');
    await expect(ask(repo, { edit: 'web/a.ts' }, { mode: 'fast' })).rejects.toThrow('no mode "fast"');
  });

  test('says that a classifier decides in auto mode, and names an allow that the mode drops', async () => {
    const wide = repository({ '.claude/settings.json': { permissions: { allow: ['Bash(node *)', 'Bash(make *)'] } } });
    const answer = await ask(wide, { bash: 'node a.js' }, { mode: 'auto' });
    expect(answer).toMatchObject({ verdict: 'allow', certain: false, classified: true, rule: null });
    expect(answer.text).toContain('up to the classifier, because Bash(node *) is dropped');
    for (const call of [{ bash: 'make test' }, { edit: 'a.ts' }]) {
      const { verdict, certain, classified } = await ask(wide, call, { mode: 'auto' });
      expect([verdict, certain, classified]).toEqual(['allow', true, undefined]);
    }
  });

  test('gives the loosest answer where it cannot know', async () => {
    const answer = await ask(repo, { fetch: 'https://docs.python.org/' });
    expect(answer).toMatchObject({ verdict: 'allow', certain: false });
    expect(answer.text).toContain('allow (not certain)');
  });

  test("says that the root's rules do not load in a subfolder", async () => {
    const { verdict, notes } = await ask(repo, { edit: 'dev.sh' }, { cwd: 'deploy' });
    expect(verdict).toBe('ask');
    expect(notes).toContain("does not load the root's");
  });

  test('gives no single verdict for a folder whose files differ', async () => {
    expect((await ask(repo, { edit: 'deploy' })).text).toContain('Claude Code: allow for 1 file, deny for 1 file');
  });

  test('says why a file is dropped, and decides without it', async () => {
    const broken = repository({ [SETTINGS]: '{"permissions": {"deny": ["Edit(/a)",]}}' });
    const { verdict, notes } = await ask(broken, { edit: 'a' });
    expect(verdict).toBe('ask');
    expect(notes).toContain(`drops all of ${SETTINGS}`);
  });

  test('says whether a script could still write a denied path', async () => {
    expect((await ask(repo, { edit: 'deploy/prod.sh' })).text).toContain('a script  can write here');
    const deny = ['Edit(/deploy/**)', 'Edit(/**/*.ts)'];
    const boxed = repository({ ...files, [SETTINGS]: { permissions: { deny }, sandbox: { enabled: true } } });
    expect((await ask(boxed, { edit: 'deploy/prod.sh' })).text).toContain('a script  cannot write here');
    expect(await ask(boxed, { edit: 'web/a.ts' })).toMatchObject({ verdict: 'deny', script: { verdict: 'allow' } });
  });

  test('the command answers a list of calls in order, and refuses a malformed one', () => {
    const run = (calls) =>
      repo.perms(['explain', '--agent', 'claude', '--calls', '-', '--format', 'json'], {
        input: JSON.stringify(calls),
      });
    expect(run([{ bash: 'make' }, { edit: 'deploy/dev.sh' }]).json()).toMatchObject({
      version: 1,
      results: [
        { index: 0, agent: 'claude', verdict: 'ask', rule: null },
        { index: 1, agent: 'claude', verdict: 'allow', rule: { line: 4 } },
      ],
    });
    expect(run([{ run: 'make' }])).toMatchObject({ status: 2, stderr: expect.stringContaining('call 1 needs') });
  });
});

describe('generated rules', () => {
  const record = (path, hits) => `SF:${path}\nDA:1,${hits}\nend_of_record\n`;
  async function initialised() {
    const repo = repository({
      ...Object.fromEntries(['src/a.ts', 'old/b.ts', 'old/[id].ts'].map((path) => [path, 'export const a = 1;\n'])),
      'deploy/prod.sh': 'x',
      '.env': 'A=1',
      '.github/workflows/ci.yml': 'on: push',
      'lcov.info': record('src/a.ts', 1) + record('old/b.ts', 0) + record('old/[id].ts', 0),
    });
    await init({ cwd: repo.root, byCoverage: ['lcov.info'] });
    return repo;
  }
  let repo: Awaited<ReturnType<typeof initialised>>;
  beforeAll(async () => {
    repo = await initialised();
  });

  test("gives the rule's evidence and the file's own figures", async () => {
    const { rule, coverage, text } = await ask(repo, { edit: 'old/b.ts' });
    expect(rule).toMatchObject({ text: 'Edit(/old/**)', origin: 'coverage', evidence: 'weakly tested files' });
    expect(coverage).toEqual({ covered: 0, total: 1 });
    expect(text).toContain('this file covered 0% (0 of 1)');
  });

  test.each([{ edit: 'old/[id].ts' }, { edit: 'deploy/prod.sh' }, { read: '.env' }])(
    'the config line that it offers does lift %j',
    async (call) => {
      const own = await initialised();
      const { verdict, lift } = await ask(own, call);
      expect(verdict).toBe('deny');
      own.write({ '.perms/config.jsonc': own.read('.perms/config.jsonc').replace(/"version": 1/, `$&, ${lift}`) });
      await init({ cwd: own.root });
      expect((await ask(own, call)).verdict).toBe('allow');
    },
  );

  test('offers no pin for what is always denied', async () => {
    const { lift, text } = await ask(repo, { edit: '.github/workflows/ci.yml' });
    expect(lift).toBeUndefined();
    expect(text).toContain('no pin lifts this rule');
  });

  test("says when a person's rule would outlast the pin", async () => {
    repo.write({ [LOCAL]: { permissions: { ask: ['Edit(prod.sh)'] } } });
    expect((await ask(repo, { edit: 'deploy/prod.sh' })).text).toContain(
      'Edit(prod.sh), which it did not write, would',
    );
  });
});
