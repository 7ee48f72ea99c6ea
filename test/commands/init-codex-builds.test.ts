import { mkdirSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parseToml } from '../../src/agents/codex/settings/toml.ts';
import { explain } from '../../src/commands/explain/index.ts';
import { checkInit } from '../../src/commands/init/check.ts';
import { init } from '../../src/commands/init/index.ts';
import { remove } from '../../src/commands/init/remove.ts';
import { lint } from '../../src/commands/lint/index.ts';
import { repository } from '../support/repository.ts';

const CONFIG = '.codex/config.toml';
const GO = { 'go.mod': 'module a\n' };
const VITE = {
  'package.json': {
    type: 'module',
    scripts: { test: 'vitest run', build: 'vite build' },
    devDependencies: { vite: '8' },
  },
  'vite.config.ts': 'export default {};\n',
  '.gitignore': 'node_modules\ndist/\n.env\n',
};

async function initialised(files, config = {}) {
  const repo = repository({ ...files, '.perms/config.jsonc': { version: 1, agents: ['codex'], ...config } });
  const { agents, warnings } = await init({ cwd: repo.root });
  return { repo, warnings, losses: agents[0].losses, rules: agents[0].rules };
}

function variables(repo) {
  const { value, fault } = parseToml({ path: CONFIG, text: repo.read(CONFIG) });
  expect(fault).toBeUndefined();
  return { ...value.shell_environment_policy?.set };
}

/** The granted folders, without the entries that only keep Codex's mounts out of them. */
function opened(rules) {
  return rules
    .filter(({ verdict, evidence }) => verdict === 'allow' && !evidence.includes('empty'))
    .map(({ text }) => JSON.parse(text.split(' = ')[0]));
}

async function answers(repo, kind, targets) {
  return (await explain({ cwd: repo.root, agent: 'codex', calls: targets.map((target) => ({ [kind]: target })) }))
    .results;
}

/** Each line with the reason for its first stop. */
async function stops(repo, lines) {
  const results = await answers(repo, 'bash', lines);
  return Object.fromEntries(results.map(({ call, stops }) => [call.bash, stops?.[0].reason]));
}

test.each([
  [GO, ['GOCACHE']],
  [{ 'svc/Cargo.toml': '' }, ['CARGO_TARGET_DIR', 'CARGO_BUILD_BUILD_DIR']],
  [{ 'uv.lock': '', 'pyproject.toml': '[tool.ruff]\n' }, ['UV_CACHE_DIR', 'RUFF_CACHE_DIR']],
  [{ 'examples/go.mod': '', 'pyproject.toml': '' }, []],
])('the caches of %j move to a temporary folder, with no grant', async (files, names) => {
  const { repo, rules } = await initialised(files);
  expect(Object.keys(variables(repo))).toEqual(names);
  for (const value of Object.values(variables(repo))) expect(value).toMatch(/^\/tmp\/perms-cache\//);
  expect(opened(rules)).toEqual([]);
});

test.each([
  '',
  '[shell_environment_policy]\ninherit = "core"\n',
  'shell_environment_policy.inherit = "core"\n',
  '[shell_environment_policy.set] # ours\nCI = "1"\n\n[features]\nx = true',
  '\uFEFF[shell_environment_policy.set]\r\nCI = "1"\r\n',
])("variables join a person's %j, which comes back byte for byte", async (text) => {
  const { repo } = await initialised({ ...GO, [CONFIG]: text });
  expect(variables(repo)).toEqual({ GOCACHE: '/tmp/perms-cache/go', ...(text.includes('CI') && { CI: '1' }) });
  expect((await init({ cwd: repo.root })).changes).toEqual([]);
  await remove({ cwd: repo.root });
  expect(repo.read(CONFIG)).toBe(text);
});

test("a person's own value stays", async () => {
  const { repo } = await initialised({ ...GO, [CONFIG]: '[shell_environment_policy.set]\nGOCACHE = ""\n' });
  expect(variables(repo)).toEqual({ GOCACHE: '' });
});

test('a table that a person adds later takes the variables in', async () => {
  const { repo } = await initialised(GO);
  repo.write({ [CONFIG]: `${repo.read(CONFIG)}\n[shell_environment_policy.set]\nCI = "1"\n` });
  await init({ cwd: repo.root });
  expect(variables(repo)).toEqual({ GOCACHE: '/tmp/perms-cache/go', CI: '1' });
});

test.each([
  '[shell_environment_policy]\nset = { CI = "1" }\n',
  '[shell_environment_policy]\nset.CI = "1"\n',
  'shell_environment_policy = { set = { CI = "1" } }\n',
])('%j cannot be added to, so init says what to add', async (text) => {
  const { repo, warnings } = await initialised({ ...GO, [CONFIG]: text });
  expect(variables(repo)).toEqual({ CI: '1' });
  expect(warnings.join()).toContain('GOCACHE = "/tmp/perms-cache/go"');
});

test('--check sees an edited variable and a new stack, but not whether this clone has built', async () => {
  const { repo } = await initialised({ ...GO, ...VITE });
  const drift = async () => (await checkInit({ cwd: repo.root })).drift.map(({ file }) => file);
  repo.write({ 'dist/a.js': '', 'node_modules/.vite-temp/a': '' });
  expect(await drift()).toEqual([]);
  const text = repo.read(CONFIG);
  repo.write({ [CONFIG]: text.replace('perms-cache/go', 'other') });
  expect(await drift()).toEqual([CONFIG]);
  repo.write({ [CONFIG]: text, 'Cargo.toml': '' });
  expect(await drift()).toContain(CONFIG);
});

test.each([
  [VITE, ['dist', 'node_modules/.vite-temp']],
  [{ ...VITE, '.gitignore': 'node_modules\n' }, ['node_modules/.vite-temp']],
  [{ 'pom.xml': '', 'api/pom.xml': '', 'api/.gitignore': '!target/\n', '.gitignore': 'target/\n' }, ['target']],
  [{ 'tests/A/A.csproj': '', '.gitignore': '[Bb]in/\n[Oo]bj/\n' }, ['tests/A/bin', 'tests/A/obj']],
  [{ 'tsconfig.json': '{ "compilerOptions": { "outDir": "./lib/" } }', '.gitignore': 'lib\n' }, ['lib']],
  [{ 'phpunit.xml': '<phpunit cacheDirectory=".phpunit.cache"/>', '.gitignore': '.phpunit.cache' }, ['.phpunit.cache']],
  ...['..', '.', '/etc', '.git', '.codex/rules', '.claude', '.perms'].map((outDir) => [
    { 'tsconfig.json': { compilerOptions: { outDir } }, '.gitignore': `${outDir}/any\n` },
    [],
  ]),
])('the output folders of %j are %j', async (files, folders) => {
  const { repo, rules } = await initialised(files);
  expect(opened(rules)).toEqual(folders);
  expect((await lint({ cwd: repo.root })).findings).toEqual([]);
});

test("a pin keeps an output folder shut, and a person's own ignore list opens none", async () => {
  const { rules } = await initialised(VITE, { pins: { '**/dist/**': 'ask' } });
  expect(opened(rules)).toEqual(['node_modules/.vite-temp']);
  const own = await initialised({ 'pom.xml': '' });
  own.repo.write({ '.git/info/exclude': 'target\n', 'target/a': '' });
  expect((await init({ cwd: own.repo.root })).changes).toEqual([]);
});

test('a folder that its build empties has none of the mounts that would stop that', async () => {
  const { repo } = await initialised(VITE);
  for (const name of ['.git', '.codex', '.agents', '.aws'])
    expect(repo.read(CONFIG)).toContain(`"dist/${name}" = "write"`);
});

test('a large monorepo gets a bounded number of grants, and is told of the rest', async () => {
  const poms = Object.fromEntries(Array.from({ length: 45 }, (_, index) => [`m${index}/pom.xml`, '']));
  const { rules, losses } = await initialised({ ...poms, '.gitignore': 'target\n' });
  expect(opened(rules)).toHaveLength(40);
  expect(losses.find(({ message }) => message.startsWith('Only 40')).paths).toHaveLength(5);
});

test('an env file that would crash Vitest stays hidden, and init and explain give the remedy', async () => {
  const { repo, warnings } = await initialised({ ...VITE, '.env': 'A=1\n', 'node_modules/.vite-temp/a': '' });
  expect(warnings.join()).toMatch(/envDir: false.*\.env/);
  expect((await answers(repo, 'bash', ['npm test']))[0].stops).toEqual([
    {
      certain: true,
      reason: '`vitest` reads .env, which is hidden',
      remedy: expect.stringMatching(/^set `envDir: false`/),
    },
  ]);
  repo.write({ 'vite.config.ts': 'export default { envDir: false };\n' });
  expect((await init({ cwd: repo.root })).warnings).toEqual([]);
  expect(await stops(repo, ['npm test'])).toEqual({ 'npm test': undefined });
});

test('.git is shut by default, and openGit opens all but its hooks and config', async () => {
  const paths = ['.git/index', '.git/config', '.git/hooks/pre-commit'];
  const verdicts = async ({ repo }) => (await answers(repo, 'script', paths)).map(({ verdict }) => verdict);
  expect(await verdicts(await initialised(GO))).toEqual(['deny', 'deny', 'deny']);
  const open = await initialised(GO, { openGit: true });
  expect(await verdicts(open)).toEqual(['allow', 'deny', 'deny']);
  expect(open.losses.map(({ message }) => message).join()).toContain('.git/commondir');
  expect((await lint({ cwd: open.repo.root })).findings).toEqual([]);
  expect(await stops(open.repo, ['git checkout -b a && git commit -m x', 'git config a.b c'])).toEqual({
    'git checkout -b a && git commit -m x': undefined,
    'git config a.b c': '`git config` writes .git/config, which is read-only',
  });
});

test("explain names the config's folder for capped jobs", async () => {
  const { repo } = await initialised({}, { capFolder: '~/jobs' });
  // The tests' own home lies in the temporary folder, which the sandbox may write.
  const env = { HOME: '/nonexistent' };
  const { stdout } = repo.perms(['explain', '--agent', 'codex', '--bash', 'perms cap run mail list.txt'], { env });
  expect(stdout).toContain('`perms cap run` writes ~/jobs');
});

test('explain names what the sandbox stops, and leaves the rest alone', async () => {
  const { repo } = await initialised({ ...GO, ...VITE, 'node_modules/.vite-temp/a': '' });
  const expected = {
    'git commit -m "git fetch"': '`git commit` writes .git, which is read-only',
    'perms cap run mail list.txt': '`perms cap run` writes .perms/jobs, which is read-only',
    'git -C . branch next': '`git branch` writes .git, which is read-only',
    'git fetch 2>&1 | tail': '`git fetch` needs the network, which is off',
    'timeout 9 curl example.com': '`curl` needs the network, which is off',
    'npm run build': '`vite build` writes dist, which is granted but does not exist',
    'go build': '`go build` may write the repository, which is read-only',
    'git status && git branch -a && git stash list && git config --get a.b && git diff': undefined,
    'echo x > a.txt': '`>` writes a.txt, which is read-only',
    'mkdir -p lib': '`mkdir` writes lib, which is read-only',
    'ls 2>/dev/null | tee /tmp/list > /tmp/copy': undefined,
    'echo git commit': undefined,
    'go test ./... && npm test': undefined,
  };
  expect(await stops(repo, Object.keys(expected))).toEqual(expected);
  mkdirSync(repo.locate('dist'));
  expect(await stops(repo, ['npm run build'])).toEqual({ 'npm run build': undefined });
  const { stdout } = repo.perms(['explain', '--agent', 'codex', '--bash', 'git add .']);
  expect(stdout).toMatch(/allow, but the sandbox will stop it[\s\S]*to fix .*"openGit": true/);
});

test('explain follows the settings in force, whoever wrote them', async () => {
  const repo = repository({ 'Cargo.toml': '', 'Cargo.lock': '', [CONFIG]: 'sandbox_mode = "read-only"\n' });
  const reason = async (line) => (await stops(repo, [line]))[line];
  expect(await reason('cargo test')).toBe('`cargo test` writes target, which is read-only');
  repo.write({ '.codex/rules/a.rules': 'prefix_rule(pattern = ["cargo", "test"])\n' });
  expect(await reason('cargo test')).toBeUndefined();
  rmSync(repo.locate('.codex/rules'), { recursive: true });
  repo.write({ [CONFIG]: 'sandbox_mode = "danger-full-access"\n' });
  expect(await reason('git commit -m x && curl example.com')).toBeUndefined();
});

test("certifi's bundle stays readable where Python needs it, and every other .pem file stays hidden", async () => {
  const others = ['', 't', 'cert', 'acert', 'xcacert', 'xacert', 'ca', 'secret', 'cacert-key'].map(
    (stem) => `a/${stem}.pem`,
  );
  const verdicts = async ({ repo }) =>
    (await answers(repo, 'read', ['.venv/certifi/cacert.pem', ...others])).map(({ verdict }) => verdict);
  const python = await initialised({ 'requirements.txt': 'httpx\n' }, { agents: ['claude', 'codex'] });
  expect(await verdicts(python)).toEqual(['allow', ...others.map(() => 'deny')]);
  expect((await lint({ cwd: python.repo.root })).findings).toEqual([]);
  expect(await verdicts(await initialised(GO))).not.toContain('allow');
});

test('a second hidden file in a folder that may be missing is a glob, or no approved command could start', async () => {
  const { repo } = await initialised(GO);
  expect(repo.read(CONFIG)).toContain('"~/.cargo/credentials.toml" = "deny"\n"~/.cargo/credential[s]" = "deny"');
  const results = await answers(repo, 'read', ['~/.cargo/credentials', '~/.cargo/config.toml']);
  expect(results.map(({ verdict }) => verdict)).toEqual(['deny', 'allow']);
});
