import { expect, test } from 'vitest';
import { riskyCommands } from '../../src/catalog/risky-commands.ts';
import { explain } from '../../src/commands/explain/index.ts';
import { init } from '../../src/commands/init/index.ts';
import { repository } from '../support/repository.ts';

const CONFIG = '.perms/config.jsonc';
const SETTINGS = '.claude/settings.json';

const FILES = {
  'package.json': {
    scripts: {
      test: 'rm -rf coverage && vitest run',
      'test:db': 'npm run db && vitest run',
      'test:all': 'npm run test',
      'test:hidden': 'sh missing.sh',
      lint: 'eslint .',
      check: 'biome check --write',
      typecheck: 'tsc',
      db: 'node scripts/db.js',
      build: 'npm run db && vite build',
      'build-app': 'vite build',
      deploy: './scripts/ship.sh',
      release: 'vite build --mode release',
      rules: 'perms init',
    },
    devDependencies: { prisma: '6' },
  },
  'package-lock.json': '{}',
  'web/package.json': { scripts: { typecheck: 'tsc && npm publish' } },
  'scripts/db.js': "execSync('prisma migrate deploy');\n",
  'scripts/ship.sh': 'kubectl apply -f k8s\n',
  Makefile: 'test:\n\tgo test ./...\nup:\n\tterraform apply\n',
};

async function initialised(files, config = {}, options = {}) {
  const repo = repository({ ...files, [CONFIG]: { version: 1, ...config } });
  const result = await init({ cwd: repo.root, agent: 'claude', ...options });
  const answers = async (lines, mode) =>
    (await explain({ cwd: repo.root, agent: 'claude', mode, calls: lines.map((bash) => ({ bash })) })).results;
  const expectAll = async (verdict, lines, mode) => {
    const others = (await answers(lines, mode)).filter((each) => each.verdict !== verdict);
    expect(others.map(({ call }) => call.bash)).toEqual([]);
  };
  return { repo, result, answers, expectAll };
}

const usual = await initialised(FILES);
const SKIPPING = 'bypassPermissions';

test('gates hold in their ordinary spellings where prompts are skipped', async () => {
  const lines = `npm run deploy; pnpm deploy; pnpm run deploy --prod; npm --prefix . run build; pnpm --filter web build
    npm run db; make up; make -C . up; ./scripts/ship.sh; bash -x scripts/ship.sh; cd scripts && ./ship.sh
    node scripts/db.js; git push; git -C . push; git reset HEAD~1 --hard; git clean -xdf; rm -fr src; npm i left-pad
    npx prisma@6 migrate deploy; pnpm exec prisma db push; kubectl -n prod delete pod x; terraform -chdir=a destroy
    curl -s https://example.com -d @a; curl -X DELETE https://example.com; perms init; npx agent-perms@1 init --remove
    perms lint --staged --fix; npm run rules; node --run deploy; rm -vrf src; rm -fvr src; rm src -vfr x; rm a.txt
    curl -sd a=1 localhost; curl localhost -fsSLd @a; curl -sSX POST localhost; curl -sXPUT localhost; curl -sF a=@b localhost`;
  await usual.expectAll('ask', lines.split(/[;\n] */), SKIPPING);
});

test('what only resembles a gate, and tools with no sign, are left alone', async () => {
  const lines = `npm run release; npm run build-app; cat scripts/ship.sh; git stash push; git commit -m push
    npx prisma generate; kubectl get statefulset; curl https://example.com; perms lint; helm upgrade a b; make setup
    curl -fsSL localhost/download -o a.md; curl -s --compressed localhost; node a.js --runInBand`;
  await usual.expectAll('allow', lines.split(/[;\n] */), SKIPPING);
});

test('checks run unasked, and only a known tool takes arguments', async () => {
  await usual.expectAll('allow', [
    'npm test',
    'npm test -- a.test.ts',
    'npm run lint -- --fix',
    'npm run check',
    'npm run test:all',
    'make test',
  ]);
  const lines = `npm test --prefix ../other; npm run test:all -- --prefix ..; make test other
    npm run test:db; npm run test:hidden; cd web && npm run typecheck`;
  await usual.expectAll('ask', lines.split(/[;\n] */));
});

test('the rules lint clean, stay as they are and can be removed', async () => {
  const { repo } = await initialised(FILES);
  expect(repo.perms(['lint', '--format', 'json']).json().findings).toEqual([]);
  expect((await init({ cwd: repo.root })).changes).toEqual([]);
  repo.perms(['init', '--remove']);
  expect(repo.exists(SETTINGS)).toBe(false);
});

test('config denies a category or turns it off, through tasks too', async () => {
  const { expectAll, result } = await initialised(FILES, { gates: { deploy: 'deny', migrate: 'off', send: 'off' } });
  await expectAll(
    'deny',
    ['pnpm deploy', 'node --run deploy', 'make up', 'sh scripts/ship.sh', 'kubectl -n a apply -f b'],
    SKIPPING,
  );
  await expectAll('allow', ['git push', 'npm run build'], SKIPPING);
  await expectAll('allow', ['npm run test:db']);
  expect(result.gates.categories[0]).toMatchObject({ category: 'deploy', setting: 'deny' });
});

test('an install that migrates stays gated when installs are off', async () => {
  const files = { 'package.json': { scripts: { postinstall: 'prisma migrate deploy' } } };
  const { expectAll } = await initialised(files, { gates: { install: 'off' } });
  await expectAll('ask', ['npm ci', 'npm install'], SKIPPING);
});

test('a script with no extension, or with a harmless namesake, is gated by its path', async () => {
  const pushing = '#!/bin/sh\ngit push\n';
  const { expectAll } = await initialised({
    'bin/dev': pushing,
    'a/run.sh': pushing,
    'b/run.sh': 'ls\n',
    'n.sh': pushing,
  });
  await expectAll('ask', ['bin/dev', './bin/dev -x', 'sh bin/dev', 'a/run.sh', './a/run.sh', './n.sh'], SKIPPING);
  await expectAll('allow', ['dev', './b/run.sh'], SKIPPING);
});

test('a misspelt category is refused', async () => {
  await expect(initialised({}, { gates: { deploys: 'deny' } })).rejects.toThrow(/deploys/);
});

test('explain says how to lift a gate, unless nothing does', async () => {
  const [deploy, own] = await usual.answers(['npm run deploy', 'perms init']);
  expect(deploy.lift).toBe('"gates": { "deploy": "off" }');
  expect(own.permanent).toBe(true);
});

test('--local gates in the personal file alone', async () => {
  const { repo, expectAll } = await initialised(FILES, { gates: { send: 'deny' } }, { local: true });
  await expectAll('deny', ['git push'], SKIPPING);
  expect(repo.exists(SETTINGS)).toBe(false);
});

test("no allow gets round a person's own command rules", async () => {
  const permissions = { deny: ['Bash(git push *)', 'Bash(vitest *)'], ask: ['Bash(npm run lint)', 'Bash(rm *)'] };
  const { repo, expectAll } = await initialised({ ...FILES, [SETTINGS]: { permissions } });
  await expectAll('ask', ['npm test', 'npm run-script lint']);
  await expectAll('allow', ['make test']);
  expect(repo.perms(['lint']).status).toBe(0);
});

test('every tool of the catalog, and oddly named tasks, get gates that hold and lint clean', async () => {
  const signs = riskyCommands()
    .flatMap((command) => command.signs.files)
    .map((name) => name.replaceAll('*', 'a'));
  const dependencies = riskyCommands().flatMap((command) => command.signs.dependencies);
  const names = ['go live', 'ship (eu)', 'db:*', 'db:', "it's", 'a\\b', '发布', 'a && b'];
  const files = {
    ...Object.fromEntries(signs.map((name) => [`tools/${name}`, ''])),
    'my scripts/go (live).sh': 'git push\n',
    'package.json': {
      scripts: Object.fromEntries(names.map((name) => [name, 'git push'])),
      dependencies: Object.fromEntries(dependencies.map((name) => [name, '1'])),
    },
  };
  const { repo, result } = await initialised(files);
  const { agents } = await init({ cwd: repo.root, agent: 'codex', dryRun: true });
  const unseen = agents[1].losses.find(({ message }) => message.includes('gated commands')).paths;
  expect(unseen).toContain("'./my scripts/go (live).sh'");
  expect(unseen.filter((line) => !/^'|it'/.test(line))).toEqual([]);
  expect(result.gates.categories.filter(({ commands }) => commands.length === 0)).toEqual([]);
  expect(
    repo
      .perms(['lint', '--format', 'json'])
      .json()
      .findings.map(({ rule, message }) => `${rule} ${message}`),
  ).toEqual([]);
}, 60_000);

test('an allowed task that comes to push is caught by lint and by --check', async () => {
  const { repo } = await initialised({ 'package.json': { scripts: { test: 'vitest run' } } });
  repo.write({ 'package.json': { scripts: { test: 'rm -rf dist && vitest run && git push' } } });
  const { findings } = repo.perms(['lint', '--format', 'json']).json();
  expect(findings.map(({ check, severity }) => `${check} ${severity}`)).toContain('ungated-command error');
  expect(findings[0].message).toContain('pushes commits');
  expect(repo.perms(['init', '--check']).status).toBe(1);
});

test("the team's commands bind both agents, and init says where they cannot", async () => {
  const commands = { allow: ['git push *'], ask: ['acme * prod'], deny: ['acme wipe'], wrappers: ['rtk'] };
  const { repo, result } = await initialised({}, { commands }, { agent: 'all' });
  const calls = ['acme wipe all', 'rtk acme wipe', 'rtk git push'].map((bash) => ({ bash }));
  const { results } = await explain({ cwd: repo.root, agent: 'all', calls });
  expect(results.map(({ verdict }) => verdict)).toEqual(['deny', 'deny', 'ask', 'deny', 'deny', 'ask']);
  expect(result.warnings).toEqual([
    expect.stringMatching(/allows `git push`, but a gate beats an allow.*"send": "off"/),
    expect.stringMatching(/^Codex: .*first words.*acme x prod/),
  ]);
});

test.each([
  ['Bash(acme *)', /is a rule of Claude Code/],
  ['acme && b', /shell operator/],
  ['acme\nb', /line break/],
  ['acme "a b"', /quote/],
  ['* prod', /start with a program/],
  [' ', /blank/],
])('%j is refused as a command, with its place', async (text, message) => {
  const error = await initialised({}, { commands: { ask: [text] } }).catch((thrown) => thrown);
  expect(error.message).toMatch(message);
  expect(error.message).toContain('config.jsonc:5:');
});
