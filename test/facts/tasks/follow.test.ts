import fc from 'fast-check';
import { expect, test } from 'vitest';
import { follow, listTasks } from '../../../src/facts/tasks/index.ts';
import { listedFiles } from '../../repo/listed-files.ts';

const manifest = (scripts, name = 'shop') => JSON.stringify({ name, scripts }, null, 1);
const FILES = {
  'package.json': manifest({
    build: 'run-s lint check:*',
    lint: 'tsc',
    'check:db': 'node scripts/db.js',
    test: 'vitest',
    pretest: 'knex migrate:latest',
    both: 'concurrently "npm:lint" "npm:check:*"',
    all: 'turbo run ship',
    orm: 'prisma',
    loop: 'npm run loop -- x && npm run loop -- y',
  }),
  'turbo.json': '{"tasks": {"ship": {"dependsOn": ["^release"]}}}',
  'web/package.json': manifest({ release: 'vercel --prod' }, '@shop/web'),
  'scripts/db.js': "// execSync('npm publish')\nconsole.log('npm publish');\nexecSync('prisma migrate deploy');\n",
  'scripts/up.py': 'subprocess.run(["alembic", "upgrade", "head"], check=True)\n',
  'scripts/ship.sh': '#!/bin/sh\nHERE="$(dirname "$0")"\n(cd web && ls)\n"$HERE/copy.sh"\n',
  'scripts/copy.sh': 'rsync -a dist/ "$HOST:/srv"\nsh scripts/ship.sh\n',
  Makefile:
    'TF ?= terraform\ninclude mk/*.mk\n.PHONY: all\nall: lint infra\nlint:\n\t@echo terraform apply\ninfra:\n\t@$(TF) \\\n\t  apply\nsub:\n\t$(MAKE) push-web\n',
  'mk/images.mk': 'push-%:\n\tdocker push $(IMAGE)\n',
  justfile: 'tool := "fly"\nalias s := ship\nship env="a:b": up\n  echo done\nup:\n  @{{ tool }} deploy\n',
  'Taskfile.yml': 'tasks:\n  ci:\n    cmds:\n      - task: out\n  out: cargo publish\n',
  'composer.json': manifest({ setup: ['@db'], db: '@php artisan migrate' }),
};
const snapshot = listedFiles(FILES);
const reached = async (line, from = snapshot) =>
  (await follow(from, line)).risks.map(({ chain, command }) =>
    [...chain.map(({ name }) => name), command.words.join(' ')].join(' > '),
  );

const CASES = [
  ['npm run build', 'build > check:db > scripts/db.js > prisma migrate deploy'],
  ['yarn both', 'both > check:db > scripts/db.js > prisma migrate deploy'],
  ['npm test', 'pretest > knex migrate:latest'],
  ['pnpm all', 'all > release > vercel'],
  ['npm run orm -- db push', 'orm > prisma db push'],
  ['pnpm prisma db push', 'prisma db push'],
  ['pnpm --filter @shop/web release', 'release > vercel'],
  ['pnpm -r run release', 'release > vercel'],
  ['npm run release -w web', 'release > vercel'],
  ['yarn workspace @shop/web release', 'release > vercel'],
  ['bash -c "cd web && npm run release"', 'release > vercel'],
  ['uv run python scripts/up.py', 'scripts/up.py > alembic upgrade'],
  ['./scripts/ship.sh', 'scripts/ship.sh > scripts/copy.sh > rsync'],
  ['make -j 4', 'all > infra > terraform apply'],
  ['make infra TF=tofu', 'infra > tofu apply'],
  ['make sub', 'sub > push-web > docker push'],
  ['just s', 's > ship > up > fly deploy'],
  ['task ci', 'ci > out > cargo publish'],
  ['composer setup', 'setup > db > artisan migrate'],
];

test.each(CASES)('%s reaches %s', async (line, chain) => {
  expect(await reached(line)).toEqual([chain]);
});

test.each(['npm run lint', 'npm run release', 'make lint', 'make -n infra', 'sh -n scripts/ship.sh'])(
  '%s reaches nothing',
  async (line) => expect(await follow(snapshot, line)).toMatchObject({ risks: [], unread: [] }),
);

test('yarn alone installs, and so runs the hooks of an install', async () => {
  const files = listedFiles({ 'package.json': manifest({ postinstall: 'prisma migrate deploy' }) });
  for (const line of ['yarn', 'yarn --immutable'])
    expect(await reached(line, files)).toEqual(['postinstall > prisma migrate deploy']);
  expect(await reached('yarn --version', files)).toEqual([]);
});

test('a byte-order mark and CRLF change nothing', async () => {
  const saved = listedFiles(
    Object.fromEntries(Object.entries(FILES).map(([path, text]) => [path, `\uFEFF${text.replaceAll('\n', '\r\n')}`])),
  );
  for (const [line, chain] of CASES) expect(await reached(line, saved)).toEqual([chain]);
});

test('every listed way to run a task reaches the same commands', async () => {
  const tasks = await listTasks(snapshot);
  expect(tasks.map(({ invocations }) => invocations[0])).toEqual(
    expect.arrayContaining(['npm run build', 'cd web && npm run release', 'make infra', './scripts/ship.sh']),
  );
  for (const { invocations } of tasks) {
    for (const line of invocations) expect(await reached(line), line).toEqual(await reached(invocations[0]));
  }
});

test('what cannot be followed is reported, not taken for harmless', async () => {
  const odd = listedFiles({
    Makefile: `${'t '.repeat(1000)}:\n${'\tls\n'.repeat(1000)}`,
    'big.sh': 'ls\n'.repeat(400_000),
    'Taskfile.yml': 'tasks: [',
    'package.json': '{"a',
  });
  for (const line of ['sh big.sh', 'task x', 'make t', 'npm test', 'sh ../x.sh', '$TOOL apply'])
    expect((await follow(odd, line)).unread, line).toHaveLength(1);
  expect((await follow(snapshot, 'npm run loop')).unread).toHaveLength(1);
});

test('a command is reached exactly where the graph of scripts leads to it', async () => {
  const graphs = fc.array(fc.array(fc.nat(6), { maxLength: 3 }), { minLength: 6, maxLength: 6 });
  await fc.assert(
    fc.asyncProperty(graphs, async (graph) => {
      const scripts = graph.map((next, at) => [`s${at}`, next.map((to) => `npm run s${to}`).join(' && ')]);
      const files = listedFiles({ 'package.json': manifest({ ...Object.fromEntries(scripts), s6: 'npm publish' }) });
      const seen = new Set([0]);
      for (const at of seen) for (const to of graph[at] ?? []) seen.add(to);
      expect(await reached('npm run s0', files)).toHaveLength(seen.has(6) ? 1 : 0);
    }),
    { seed: 1 },
  );
});
