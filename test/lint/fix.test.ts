import fc from 'fast-check';
import { expect, test } from 'vitest';
import { claude } from '../../src/agents/claude/index.ts';
import { lint } from '../../src/commands/lint/index.ts';
import { isLooser } from '../../src/model/verdict.ts';
import { workingTree } from '../../src/repo/working-tree.ts';
import { linted } from '../support/lint.ts';
import { repository } from '../support/repository.ts';

const FILE = '.claude/settings.json';

test('a safe fix keeps formatting and order, and leaves what would grant something', async () => {
  const text =
    '\uFEFF{\r\n\t"permissions": {\r\n\t\t"allow": [ "Write(/lib/**)" ],\r\n\t\t"deny": [\r\n\t\t\t"Write(/a/**)",\r\n\t\t\t"Edit(src/**)",\r\n\t\t\t"Read(.env)"\r\n\t\t]\r\n\t}\r\n}';
  const { repo, findings, fixed } = await linted(undefined, { [FILE]: text }, { fix: true });
  expect(repo.read(FILE)).toBe(
    text.replace('Write(/a', 'Edit(/a').replace('"Edit(src/**)"', '"Edit(/src/**)",\r\n\t\t\t"Edit(/**/src/**)"'),
  );
  expect({ fixed, findings }).toMatchObject({ fixed: 2, findings: [{ rule: 'Write(/lib/**)', fix: { safe: false } }] });
  expect(repo.perms(['lint', '--unsafe-fixes']).status).toBe(0);
  expect(repo.read(FILE)).toContain('[ "Edit(/lib/**)" ]');
});

test('a dry run shows the diff, writes nothing, and still fails', () => {
  const repo = repository({ [FILE]: { permissions: { deny: ['Write(/a/**)'] } } });
  const { stdout, status } = repo.perms(['lint', '--fix', '--dry-run']);
  expect(stdout).toContain('-      "Write(/a/**)"\n+      "Edit(/a/**)"');
  expect([status, repo.git('status', '--porcelain')]).toEqual([1, '']);
});

test('a template is judged and mended as if it were the settings', async () => {
  const files = { 'templates/strict.json': { permissions: { deny: ['Write(/a/**)'] } } };
  const { repo } = await linted({ deny: ['Edit(/a/**)'] }, files, { files: ['templates/strict.json'], fix: true });
  expect(repo.readJson('templates/strict.json').permissions.deny).toEqual(['Edit(/a/**)']);
  expect(repo.perms(['lint', 'nothing.json'])).toMatchObject({
    status: 2,
    stderr: 'error: there is no file nothing.json\n',
  });
});

const PATHS = [
  'src/a.ts',
  'src/pay/b.ts',
  'web/src/c.ts',
  'app/[id]/p.tsx',
  'app/i/p.tsx',
  '.env',
  '.env.example',
  'web/.env',
];
const PATTERNS = [
  'src/**',
  '/src/**',
  '/**/src/**',
  './src/pay/**',
  '/src/pay/**',
  '/src/pya/**',
  '/app/[id]/**',
  '*.ts',
  '/src/*.{ts,js}',
  '.env*',
  '!.env.example',
  '/**',
  '/etc/**',
  '../x/**',
];
const COMMANDS = [
  'git push',
  'git push -f',
  'git -C . push',
  'npm run db:reset',
  'rm -rf x',
  'cat .env',
  'echo x > src/a.ts',
];
const ruleText = fc.oneof(
  {
    weight: 3,
    arbitrary: fc
      .tuple(fc.constantFrom('Edit', 'Edit', 'Read', 'Write', 'edit'), fc.constantFrom(...PATTERNS))
      .map(([tool, pattern]) => `${tool}(${pattern})`),
  },
  fc.constantFrom(
    'Edit',
    'Write',
    'Bash(git *)',
    'Bash(git push *)',
    'Bash(git push:*)',
    'Bash(git:* push)',
    'Bash(npm run db:*)',
    'Bash(rm *',
    'bash(rm *)',
    'Bash(echo *)',
  ),
);
const rules = fc.array(ruleText, { maxLength: 4 });

test('a safe fix never loosens, always parses, and is final after one run', async () => {
  const repo = repository(Object.fromEntries(PATHS.map((path) => [path, ''])));
  const calls = [
    ...[...PATHS, '/etc/x', 'etc/x', 'new/src/x'].flatMap((target) =>
      ['edit', 'write', 'read', 'script'].map((kind) => ({ kind, target })),
    ),
    ...COMMANDS.map((target) => ({ kind: 'bash', target })),
  ];
  const snapshot = await workingTree(repo.root);
  const verdicts = async () => {
    const context = { root: repo.root, cwd: repo.root, home: repo.home, disk: snapshot };
    const settings = await claude.read(snapshot, context, ['project']);
    return ['default', 'acceptEdits', 'dontAsk', 'bypassPermissions'].flatMap((mode) => {
      const inMode = { ...context, mode };
      return calls.map((call) => ({ call, mode, verdict: claude.decide(settings, call, inMode).verdict }));
    });
  };
  let mended = 0;
  const property = fc.asyncProperty(
    rules,
    rules,
    rules,
    fc.boolean(),
    fc.constantFrom(0, 2, '\t'),
    async (allow, ask, deny, enabled, indent) => {
      repo.write({ [FILE]: JSON.stringify({ permissions: { allow, ask, deny }, sandbox: { enabled } }, null, indent) });
      const before = await verdicts();
      mended += (await lint({ cwd: repo.root, fix: true })).fixed;
      expect(repo.readJson(FILE).sandbox).toEqual({ enabled });
      expect((await verdicts()).filter(({ verdict }, index) => isLooser(verdict, before[index].verdict))).toEqual([]);
      expect((await lint({ cwd: repo.root, fix: true })).changes).toEqual([]);
    },
  );
  const numRuns = Number(process.env.RUNS ?? 15);
  await fc.assert(property, { numRuns });
  expect(mended).toBeGreaterThan(numRuns / 2);
});
