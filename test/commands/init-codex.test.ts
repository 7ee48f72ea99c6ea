import { rmSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { explain } from '../../src/commands/explain/index.ts';
import { init } from '../../src/commands/init/index.ts';
import { remove } from '../../src/commands/init/remove.ts';
import { lint } from '../../src/commands/lint/index.ts';
import { byCoverage, contents, lcov, measured, REPORT } from '../policy/support.ts';
import { example } from '../support/example.ts';
import { repository } from '../support/repository.ts';

const CONFIG = '.codex/config.toml';

async function decided(repo, kind, paths) {
  const { results } = await explain({ cwd: repo.root, agent: 'codex', calls: paths.map((path) => ({ [kind]: path })) });
  return results.map(({ verdict }) => verdict);
}

test('both agents get the same boundary on the example, which lints clean and says what Codex loses', async () => {
  const repo = example();
  const { status, stdout } = repo.perms(['init', '--by-coverage', '--agent', 'all']);
  expect(status).toBe(0);
  expect(stdout.replace(/\s+/g, ' ')).toMatch(/A denied edit only asks.*Trust the project/);
  const paths = ['ui/app-react/new.tsx', 'app/main.go', 'deploy/new.sh', '.perms/config.jsonc'];
  expect(await decided(repo, 'script', paths)).toEqual(['allow', 'deny', 'deny', 'deny']);
  expect((await lint({ cwd: repo.root })).findings).toEqual([]);
  expect((await init({ cwd: repo.root })).changes).toEqual([]);
});

test('the agents are those whose folders the repository has, and a flag adds one without dropping another', async () => {
  const agentsOf = async (repo, agent) => (await init({ cwd: repo.root, agent })).agents.map((each) => each.agent);
  expect(await agentsOf(repository({ 'a.ts': '' }))).toEqual(['claude']);
  const repo = repository({ [CONFIG]: 'model = "m"\n' });
  expect(await agentsOf(repo)).toEqual(['codex']);
  expect(await agentsOf(repo, 'claude')).toEqual(['claude', 'codex']);
});

test.each([
  '# ours\nmodel = "m" # why\n\n[mcp_servers.docs]\ncommand = "docs"\n',
  '\uFEFFmodel = "m"\r\n\r\n[features]\r\nx = true',
  '',
])("a person's text %j stays, and comes back byte for byte", async (text) => {
  const repo = repository({ [CONFIG]: text, '.env': 'A=1\n' });
  await init({ cwd: repo.root });
  for (const line of text.replace('\uFEFF', '').split(/\r?\n/)) expect(repo.read(CONFIG)).toContain(line);
  expect(await decided(repo, 'read', ['.env'])).toEqual(['deny']);
  await remove({ cwd: repo.root });
  expect(repo.read(CONFIG)).toBe(text);
});

test.each([
  'sandbox_mode = "workspace-write"\n',
  'default_permissions = "team"\n[permissions.team]\nextends = ":workspace"\n',
])("the team's own %j stays in force, with a warning", async (text) => {
  const repo = repository({ [CONFIG]: text });
  const { warnings } = await init({ cwd: repo.root });
  expect(repo.read(CONFIG)).toBe(text);
  expect(warnings.join()).toMatch(/config.toml:1 has your own/);
});

test("a team's profile can extend the generated one", async () => {
  const text = 'default_permissions = "team"\n[permissions.team]\nextends = "perms"\n';
  const repo = repository({ [CONFIG]: text, '.env': '' });
  await init({ cwd: repo.root });
  expect(repo.read(CONFIG).startsWith(text)).toBe(true);
  expect(await decided(repo, 'read', ['.env'])).toEqual(['deny']);
});

test('a line added to the generated text is never written over', async () => {
  const repo = repository({ [CONFIG]: '' });
  await init({ cwd: repo.root });
  const edited = repo.read(CONFIG).replace('"." = "read"\n', '"." = "read"\n"private" = "deny"\n');
  repo.write({ [CONFIG]: edited });
  await expect(init({ cwd: repo.root })).rejects.toThrow(/perms did not write it/);
  expect(repo.read(CONFIG)).toBe(edited);
});

test('an ignored output folder is offered, and a pin opens it', async () => {
  const repo = measured({ 'src/a.ts': 100 });
  repo.write({ '.gitignore': 'coverage/\ndist/\n', 'dist/a.js': '' });
  expect((await byCoverage(repo, { agent: 'codex' })).agents[0].outputFolders).toEqual(['dist']);
  repo.write({ '.perms/config.jsonc': { version: 1, byCoverage: {}, pins: { 'dist/**': 'allow' } } });
  const { agents, warnings } = await init({ cwd: repo.root });
  expect([agents[0].outputFolders, warnings.filter((text) => text.includes('pin'))]).toEqual([[], []]);
  expect(await decided(repo, 'script', ['dist/b.js'])).toEqual(['allow']);
});

const names = fc.constantFrom('a', 'A', 'b', '[id]', '(shop)', 'my app', 'é', '*', '?', '"q"', '{a,b}', 'migrations');
const file = fc
  .record({
    folders: fc.array(names, { maxLength: 3 }),
    stem: names,
    points: fc.constantFrom(undefined, 0, 60, 90, 100, 100, 100),
  })
  .map((each) => ({ ...each, path: ['src', ...each.folders, `${each.stem}.ts`].join('/') }));
const trees = fc.uniqueArray(file, { selector: ({ path }) => path, minLength: 4, maxLength: 30, size: 'max' });

test('whatever the tree, Codex starts, and writes nothing unasked that the policy does not allow, even by renaming', async () => {
  const repo = repository({ '.gitignore': 'coverage/\n', 'main.ts': '', [CONFIG]: '' });
  let grants = 0;
  const property = fc.asyncProperty(trees, fc.nat(30), async (files, maxRules) => {
    rmSync(repo.locate('src'), { recursive: true, force: true });
    const paths = [...files.map(({ path }) => path), 'src/a/Dockerfile'];
    const figures = files.flatMap(({ path, points }) => (points === undefined ? [] : [[path, points]]));
    repo.write({ ...contents(paths), [REPORT]: lcov({ 'main.ts': 60, ...Object.fromEntries(figures) }) });
    const { rules } = (await byCoverage(repo, { maxRules, allowAt: 80 })).agents[0];
    const closed = paths.filter((_, index) => !(files[index]?.points >= 80));
    expect(await decided(repo, 'edit', closed)).not.toContain('allow');
    expect(await decided(repo, 'script', closed)).not.toContain('allow');
    const lines = rules.map(({ text }) => /^(".*") = "(read|write)"$/.exec(text)).filter(Boolean);
    const entries = new Map(lines.map(([, path, access]) => [JSON.parse(path), access]));
    for (const [path, access] of entries) {
      expect(path).not.toMatch(/[*?[\]]/);
      if (access === 'write') expect(paths).not.toContain(path);
      else if (path !== '.') expect(entries.get(path.replace(/\/[^/]*$/, ''))).toBe('write');
    }
    grants += entries.size;
  });
  await fc.assert(property, { numRuns: Number(process.env.RUNS ?? 10), endOnFailure: true });
  expect(grants).toBeGreaterThan(10);
});
