import fc from 'fast-check';
import { minimatch } from 'minimatch';
import { describe, expect, test } from 'vitest';
import { patternMatcher } from '../../../src/patterns/path-pattern.ts';
import { mappedFeatures } from '../../../src/policy/mapped-features.ts';
import { repository } from '../../support/repository.ts';

const LABELER = '.github/labeler.yml';
const TREE = [
  'README.md',
  'api/cart.go',
  'api/cart_test.go',
  'api/pay/card.go',
  'api/pay/notes.md',
  'apiary/bee.go',
  'docs/guide.md',
  'docs/old/v1.md',
  'my docs/a.md',
  'web/[id]/page.tsx',
  'web/api/client.ts',
  'web/d/page.tsx',
];

async function mapped(path, text, name = 'x', tree = TREE) {
  const snapshot = { files: [...tree, path].sort(), read: async () => text };
  const { features, warnings } = await mappedFeatures(snapshot);
  const feature = features.find((each) => [each.name, ...each.aliases].includes(name));
  const translation = feature?.translate();
  return {
    names: features.map((each) => each.name),
    ...translation,
    warnings: [...warnings, ...(translation?.warnings ?? [])],
  };
}

const v5 = (kind, globs) => `x:\n- changed-files:\n  - ${kind}: ${JSON.stringify(globs)}\n`;
const flag = (...paths) => `flags:\n  x:\n    paths: ${JSON.stringify(paths)}\n`;

describe('patterns', () => {
  test.each([
    [LABELER, v5('any-glob-to-any-file', 'api/**'), ['api/**']],
    [LABELER, v5('any-glob-to-any-file', ['docs/*']), ['docs/*.md']],
    [LABELER, v5('any-glob-to-any-file', ['*.md', '{api,apiary}/**/*']), ['*.md', 'api/**', 'apiary/**']],
    [LABELER, v5('any-glob-to-any-file', ['web/[id]/**']), ['web/d/**']],
    [LABELER, v5('any-glob-to-any-file', ['web/\\[id\\]/**']), ['web/[id]/**']],
    [LABELER, v5('any-glob-to-any-file', ['api']), []],
    [LABELER, v5('all-globs-to-any-file', ['api/**', '!api/pay/**']), ['api/*.go']],
    [LABELER, v5('all-globs-to-any-file', ['api/**', '**/*.go']), ['api/**/*.go']],
    [LABELER, v5('all-globs-to-all-files', ['apiary/**', '!apiary/keys/**']), ['apiary/*.go']],
    [LABELER, 'x:\n- all:\n  - changed-files: [{any-glob-to-any-file: docs/**}]\n  - base-branch: main', ['docs/**']],
    [LABELER, 'shared: &s [docs/**]\nx: [*s, apiary/**]', ['docs/**', 'apiary/**']],
    [LABELER, 'x: docs/**', ['docs/**']],
    [LABELER, v5('all-globs-to-any-file', ['apiary/**/*.go', '!apiary/keys/**']), ['apiary/*.go']],
    [
      LABELER,
      'x: [{all: [{changed-files: [{any-glob-to-any-file: "apiary/!(*_test).go"}, {all-globs-to-all-files: "!docs/**"}]}]}]',
      ['apiary/bee.go'],
    ],
    [LABELER, 'x:\n- any: ["docs/**", "!docs/old/**"]', ['docs/*.md']],
    [LABELER, '"area: x": docs/**', ['docs/**']],
    ['codecov.yml', flag('./api'), ['api/**']],
    ['codecov.yml', flag('api/', '!^api/pay/.*'), ['api/*.go']],
    ['.codecov.yml', flag('api/.*', 'README.md'), ['api/**', 'README.md']],
    ['.github/codecov.yml', flag('api/', '!api/pay'), ['api/*.go']],
    ['codecov.yml', flag('api/**/*.go'), ['api/*/**/*.go']],
    ['codecov.yml', flag('^api/.*_test.go$'), ['api/cart_test.go']],
    [
      'codecov.yml',
      'component_management:\n  default_rules: {paths: [docs]}\n  individual_components: [{component_id: c, name: x}]',
      ['docs/**'],
    ],
    [
      'codecov.yml',
      'flag_management:\n  individual_flags: [{name: x, paths: [docs/], ignore: [docs/old]}]',
      ['docs/*.md'],
    ],
    ['CODEOWNERS', '* @all\n/api/ @acme/x-team # and @all', ['api/**']],
    ['CODEOWNERS', 'api/ @x', ['**/api/**']],
    ['CODEOWNERS', '/api @x\n/api/pay/ @y', ['api/*.go']],
    ['CODEOWNERS', '/api/pay/ @y\n/api @x', ['api/**']],
    ['CODEOWNERS', '/api/ @x\n/api/pay/', ['api/*.go']],
    [
      'docs/CODEOWNERS',
      'docs/* @x\nmy\\ docs/ @x\n/web/[id]/ @x',
      ['**/my docs/**', 'web/[id]/**', 'docs/CODEOWNERS', 'docs/*.md'],
    ],
    ['.gitlab/CODEOWNERS', '[X] @y\n/api/\n[Other]\n/api/pay/ @z\n^[x][2]\n/docs/ @z', ['api/**', 'docs/**'], 'X'],
    ['.gitlab/CODEOWNERS', '[Back end] @x\n!/api/pay/\n/api/', ['api/*.go']],
    ['.gitlab/CODEOWNERS', 'api/client.ts @x', ['**/api/client.ts']],
  ])('%s with %j', async (path, text, patterns, name) => {
    expect((await mapped(path, text, name)).patterns).toEqual(patterns);
    const fromWindows = `\uFEFF\r\n${text.replaceAll('\n', '\r\n')}\r\n\r\n`;
    expect((await mapped(path, fromWindows, name)).patterns).toEqual(patterns);
    expect((await mapped(path, text.replaceAll('\n', '\r'), name)).patterns).toEqual(patterns);
  });

  test("match exactly the files that the labeler's globs do", async () => {
    const join = (steps) => steps.join('/');
    const path = fc.tuple(
      fc.array(fc.constantFrom('a', 'b', 'ab', '.c'), { maxLength: 3 }),
      fc.constantFrom('a.ts', 'b.ts', 'a.md', 'Makefile'),
    );
    const step = fc.constantFrom('a', 'b', '*', '**', 'a*', '*.ts', '?', '[ab]', '{a,b}', '!(a)', '*.{md,ts}');
    const glob = fc
      .array(step, { minLength: 1, maxLength: 3 })
      .map(join)
      .filter((each) => !each.startsWith('!'));
    const trees = fc.uniqueArray(
      path.map(([folders, name]) => join([...folders, name])),
      { minLength: 5, maxLength: 25 },
    );
    await fc.assert(
      fc.asyncProperty(trees, glob, fc.array(glob, { maxLength: 2 }), async (tree, taken, left) => {
        const globs = [taken, ...left.map((each) => `!${each}`).filter((each) => !each.startsWith('!('))];
        const { patterns, files } = await mapped(LABELER, v5('all-globs-to-any-file', globs), 'x', tree);
        const all = [...tree, LABELER].sort();
        const meant = all.filter((file) => globs.every((each) => minimatch(file, each, { dot: true })));
        expect(files).toEqual(meant);
        expect(all.filter((file) => patterns.some((pattern) => patternMatcher(pattern)(file)))).toEqual(meant);
      }),
      { seed: 5, numRuns: 600 },
    );
  });
});

describe('what cannot be said exactly', () => {
  test('a negation in a list of alternatives excludes, with a warning', async () => {
    const { files, warnings } = await mapped(LABELER, v5('any-glob-to-any-file', ['docs/**', '!docs/old/**']));
    expect(files).toEqual(['docs/guide.md']);
    expect(warnings).toEqual([expect.stringContaining('"!docs/old/**" is read as an exclusion')]);
  });

  test('a file is left out where another differs from it only by case', async () => {
    const { patterns, warnings } = await mapped(LABELER, 'x: ui/**', 'x', ['ui/a.ts', 'ui/b.ts', 'UI/a.ts']);
    expect(patterns).toEqual(['ui/b.ts']);
    expect(warnings).toEqual([expect.stringContaining('ui/a.ts will ask')]);
  });

  test('a stale path and an exclusion of files yet to come are named', async () => {
    const { warnings } = await mapped('CODEOWNERS', '/apiary/ @x\n/gone/ @x\n*.sql @y\n/web/*.css @y');
    expect(warnings).toEqual([
      expect.stringContaining('no file matches "/gone/"'),
      expect.stringContaining('leave out "*.sql" only'),
    ]);
  });
});

test('an entry without paths is no feature', async () => {
  const text =
    'max-files-changed: 9\nrelease: [{base-branch: main}]\nfix: [{any: [{head-branch: ^fix}]}]\n1.10: docs/**';
  expect((await mapped(LABELER, text)).names).toEqual(['1.10']);
  expect((await mapped(LABELER, '# none yet\n')).names).toEqual([]);
});

test.each([
  [LABELER, 'x: [docs/**\ny: 1', /labeler.yml: line \d is not valid YAML/],
  [LABELER, 'x:\n- docs/**\n- !docs/old/**', /line 3 .* needs quotes/],
  [LABELER, 'x:\n- **/*.md', /needs quotes/],
  [LABELER, '- docs/**', /does not hold names/],
  [LABELER, v5('any-glob', 'docs/**'), /"x" in .*"any-glob" is none of/],
  [LABELER, 'x: "{1..999}/**"', /more than 200 alternatives/],
  ['codecov.yml', flag('(a+)+$'), /repeats a group/],
  ['codecov.yml', flag('(api.*'), /not a valid regular expression/],
  ['CODEOWNERS', Buffer.from('/api/ @x', 'utf16le').toString(), /not UTF-8/],
])('a broken map is an error: %s with %j', async (path, text, message) => {
  await expect(mapped(path, text)).rejects.toThrow(message);
});

test('init follows the map as it changes, and stops when it breaks', () => {
  const repo = repository({ ...Object.fromEntries(TREE.map((path) => [path, ''])), [LABELER]: 'shop: [docs/*]' });
  const init = (...flags) => repo.perms(['init', '--agent', 'claude', ...flags]);
  const allowed = () =>
    repo.readJson('.claude/settings.json').permissions.allow.filter((rule) => rule.startsWith('Edit'));
  expect(init('--by-feature', 'shop').status).toBe(0);
  expect(allowed()).toEqual(['Edit(/docs/*.md)']);
  repo.write({ [LABELER]: 'shop: [api/**]' });
  expect(init().status).toBe(0);
  expect(allowed()).toEqual(['Edit(/api/**)']);
  repo.write({ [LABELER]: 'shop: [api/**' });
  expect(init()).toMatchObject({ status: 2, stderr: expect.stringContaining(`cannot read ${LABELER}`) });
  expect(allowed()).toEqual(['Edit(/api/**)']);
});

test("another tool's labeler.yml is passed over with a warning", async () => {
  const { names, warnings } = await mapped(LABELER, 'version: 1\nlabels: [{label: docs, files: [docs/.*]}]');
  expect(names).toEqual([]);
  expect(warnings).toEqual([expect.stringContaining('for another tool')]);
});

test('a Codecov expression that would take hours on a path is refused, and one like it still matches', async () => {
  const text = (path) => `flags:\n  x:\n    paths: ['${path}']\n`;
  const long = `${'a'.repeat(250)}.go`;
  await expect(mapped('codecov.yml', text('.*a.*a.*a.*a.*a.*b'), 'x', [long])).rejects.toThrow(/too many wildcards/);
  expect((await mapped('codecov.yml', text('.*a.*a.*a.*a.*a.*o'), 'x', [long])).files).toEqual([long]);
});
