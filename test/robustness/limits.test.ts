// A hang fails these by the test's timeout.
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { init } from '../../src/commands/init/index.ts';
import { readReport } from '../../src/facts/coverage/read.ts';
import { LIMITS } from '../../src/util/limits.ts';
import { lcov } from '../facts/coverage/support.ts';
import { PROJECT_ROOT, repository } from '../support/repository.ts';
import { READERS } from './samples.ts';
import { COMMANDS, refusalOf, SETTINGS } from './support.ts';

const levels = (count, level) => Array.from({ length: count }, (_, index) => level(index)).join('\n');
const aliasBomb = (wrap) => `a0: &a0 {k: v}\n${levels(40, (n) => `a${n + 1}: &a${n + 1} ${wrap(`[*a${n}, *a${n}]`)}`)}`;
const YAML = [
  ['{'.repeat(50_000), /nests deeper/],
  ['- '.repeat(50_000), /nests deeper/],
  [aliasBomb((list) => list), /aliases/],
  [aliasBomb((list) => `{<<: ${list}}`), /aliases/],
  ['a: &a {<<: *a}', /aliases/],
  ['#'.repeat(LIMITS.yamlBytes + 1), /larger than/],
];

test.each(
  [
    [SETTINGS, '['.repeat(50_000), /nests deeper/],
    [SETTINGS, ' '.repeat(LIMITS.settingsBytes + 1), /larger than/],
    [
      SETTINGS,
      JSON.stringify({ permissions: { deny: Array(LIMITS.rules + 1).fill('Bash') } }),
      /more than 20000 rules/,
    ],
    [SETTINGS, JSON.stringify({ permissions: { deny: ['x'.repeat(LIMITS.ruleLength + 1)] } }), /characters/],
    ['.perms/config.jsonc', '{"a":'.repeat(50_000), /nests deeper/],
    ['.codex/config.toml', `a = ${'['.repeat(50_000)}${']'.repeat(50_000)}`, /nests deeper/],
    ['.codex/config.toml', `${'a.'.repeat(5000)}a = 1`, /nests deeper/],
    ['.codex/rules/team.rules', '('.repeat(50_000), /nests deeper/],
    ['deploy/prod.sh', `${'$('.repeat(500)}${')'.repeat(500)}`, /nests more/],
    ...['codecov.yml', 'Taskfile.yml'].flatMap((path) => YAML.map((each) => [path, ...each])),
  ].map(([path, text, message]) => ({ path, text, message })),
)('$path past a limit: $message', async ({ path, text, message }) => {
  expect(await refusalOf(() => READERS[path]({ path, text }))).toMatch(message);
});

test('a long run of what is not Starlark gives one fault', async () => {
  const path = '.codex/rules/team.rules';
  expect((await READERS[path]({ path, text: '* '.repeat(500_000) })).faults).toHaveLength(1);
});

test('XML entities are neither expanded nor fetched', async () => {
  const repo = repository({ '~/private': 'hidden' }, { commit: false });
  const entities = `<!ENTITY e0 SYSTEM "file://${repo.locate('~/private')}">${levels(40, (n) => `<!ENTITY e${n + 1} "&e${n};&e${n};">`)}`;
  repo.write({
    'c.xml': `<!DOCTYPE coverage [${entities}]><coverage><sources><source>&e40;</source></sources></coverage>`,
  });
  expect(await refusalOf(() => readReport(repo.locate('c.xml')))).toMatch(/undefined entity/);
});

const STARS = `${'*a'.repeat(30)}*b`;
// Each `**/a/` doubles the time that git takes. With 20, a fast machine is done before perms looks for the cause.
const FOLDERS = `${'**/a/'.repeat(40)}b`;

test.each([
  [
    SETTINGS,
    { permissions: { deny: [`Edit(${STARS})`, `Read(/${FOLDERS})`, `Bash(${STARS})`], allow: [`Bash(${STARS}*)`] } },
  ],
  [SETTINGS, { sandbox: { enabled: true, filesystem: { denyRead: [`./${STARS}`, `./${FOLDERS}`] } } }],
  [
    '.codex/config.toml',
    `default_permissions = "p"\n[permissions.p.filesystem.":workspace_roots"]\n"${STARS}" = "deny"\n"${FOLDERS}" = "deny"\n`,
  ],
  ['.perms/config.jsonc', { version: 1, pins: { [FOLDERS]: 'deny' } }],
  ['.perms/config.jsonc', { version: 1, pins: { [STARS]: 'deny' } }],
  ['.gitattributes', `${STARS} linguist-generated\n`],
  ['.perms/config.jsonc', { version: 1, pins: { '+(a|aa)b': 'deny' } }],
  ['CODEOWNERS', `${FOLDERS} @shop/cart\n${STARS} @shop/cart\n`],
  ['codecov.yml', `flags:\n  cart:\n    paths: ["^${'(a|a)'.repeat(50)}b.*"]\n`],
  ['package.json', { workspaces: [STARS, FOLDERS], scripts: { a: `run-s ${STARS}`, ['a'.repeat(90)]: 'npm run a' } }],
])('many stars in %s cause no hang', async (path, content) => {
  const repo = repository({ [`${'a/'.repeat(50)}${'a'.repeat(90)}`]: '', ['a'.repeat(90)]: '', 'src/cart/a.js': '' });
  repo.write({ [path]: content, 'lcov.info': lcov({ 'src/cart/a.js': '1', ['a'.repeat(90)]: '1' }) });
  const scope = (cwd) => init({ cwd, agent: 'all', byFeature: ['cart'], byCoverage: [], dryRun: true });
  for (const run of [COMMANDS.lint, COMMANDS.diff, scope])
    expect((await refusalOf(() => run(repo.root))) ?? 'a result').toMatch(/a result|stars|wildcards/);
});

test.each([
  ['.gitignore', FOLDERS],
  ['a/.gitignore', `**/${STARS}`],
  ['a/.gitattributes', `${FOLDERS} text`],
])('git is stopped when it is stuck on a pattern in %s', async (path, line) => {
  const [tracked, untracked] = ['a'.repeat(90), 'a'.repeat(91)].map((name) => `${'a/'.repeat(50)}${name}/a`);
  const repo = repository({ [tracked]: 'old', [path]: '' });
  repo.write({ [path]: `# ${FOLDERS}\n${line}\n`, [tracked]: 'new', [untracked]: '' });
  const refusal = await refusalOf(() => COMMANDS.diff(repo.root));
  // Newer releases of git are quick on single stars.
  if (refusal || line.includes(FOLDERS)) expect(refusal).toContain(`${path}:2 has a pattern`);
});

test('the manual states each limit', () => {
  const page = readFileSync(`${PROJECT_ROOT}/docs/input-limits.md`, 'utf8');
  for (const [name, limit] of Object.entries(LIMITS))
    expect(page, name).toContain(
      name.endsWith('Bytes') ? `| ${limit / 2 ** 20} MB` : `| ${limit.toLocaleString('en')}`,
    );
});
