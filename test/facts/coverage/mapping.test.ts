import fc from 'fast-check';
import { expect, test } from 'vitest';
import { mapPaths } from '../../../src/facts/coverage/map-paths.ts';
import { fixture, lcov, project } from './support.ts';

/** Where each listed path lands, with null for nowhere. */
async function landings(files, listed, { at = 'coverage/lcov.info', format = 'lcov', sources = [], texts = {} } = {}) {
  const snapshot = { root: '/home/me/shop', files, read: async (path) => texts[path] ?? 'placeholder' };
  const entries = listed.map((entry) => (typeof entry === 'string' ? { path: entry } : entry));
  const paths = await mapPaths(snapshot, { format, files: entries, sources }, { path: at, named: false });
  return paths.map((path) => path ?? null);
}

const SOURCES = ['src/a.ts', 'src/b.ts'];
const under = (folder, paths = SOURCES) => paths.map((path) => `${folder}${path}`);

test.each([
  '',
  './',
  '/home/me/shop/',
  '/home/runner/work/shop/shop/',
  'shop/',
  '/_/',
  '/',
  '/usr/src/app/',
  'c:\\ci\\',
  'file:///C:/my%20ci/',
])('maps paths that start with "%s"', async (prefix) => {
  expect(await landings([...SOURCES, 'a.ts', 'b.ts', ...under('other/')], under(prefix))).toEqual(SOURCES);
});

test.each([
  ['web/coverage/lcov.info', ''],
  ['web/coverage/lcov.info', '/app/'],
  ['web/coverage/lcov.info', '/ci/shop/web/'],
  ['web/coverage/lcov.info', 'web/'],
  ['web/build/lcov.info', '../web/'],
  ['coverage/web/lcov.info', ''],
])('%s with paths under "%s" stays in its package', async (at, prefix) => {
  const files = ['web/package.json', ...under('web/'), ...SOURCES, 'src/gone.ts', ...under('api/'), 'api/src/gone.ts'];
  expect(await landings(files, under(prefix, [...SOURCES, 'src/gone.ts']), { at })).toEqual([...under('web/'), null]);
});

test('a report outside its package maps only where one package fits', async () => {
  expect(await landings(under('web/'), SOURCES, { at: '/tmp/lcov.info' })).toEqual(under('web/'));
  expect(await landings([...under('web/'), ...under('api/')], SOURCES)).toEqual([null, null]);
});

test.each([
  [
    ['src/a.ts', 'lib/util.ts'],
    ['src/a.ts', 'src/util.ts'],
    ['src/a.ts', null],
  ],
  [['src/a.ts', 'index.ts'], ['/ci/src/index.ts'], [null]],
  [['src/a.ts', 'other/src/util.ts'], ['src/util.ts'], [null]],
  [
    ['src/a.ts', 'lib/x.js'],
    ['/ci/src/a.ts', '/ci/node_modules/dep/lib/x.js'],
    ['src/a.ts', null],
  ],
  [
    ['lib/x.js', 'lib/y.js'],
    ['/ci/node_modules/dep/lib/x.js', '/ci/node_modules/dep/lib/y.js'],
    [null, null],
  ],
  [
    ['src/a.ts', 'lib/x.js'],
    ['/home/me/shop/src/a.ts', '/home/me/other/lib/x.js'],
    ['src/a.ts', null],
  ],
  [[...SOURCES, 'old/README.md'], under('old/'), [null, null]],
  [[...SOURCES, 'packages/new/x.ts'], under('/ci/packages/old/'), [null, null]],
])('a deleted file or a dependency takes no namesake %#', async (files, listed, expected) => {
  expect(await landings(files, listed)).toEqual(expected);
});

test('the report of a deleted package maps nowhere', async () => {
  expect(await landings(SOURCES, SOURCES, { at: 'old/coverage/lcov.info' })).toEqual([null, null]);
});

test('a name in two Cobertura sources is ambiguous', async () => {
  const files = ['api/util.py', 'api/views.py', 'jobs/util.py', 'jobs/run.py'];
  const options = { at: 'coverage.xml', format: 'cobertura', sources: ['/ci/api', '/ci/jobs'] };
  expect(await landings(files, ['util.py', 'views.py', 'run.py'], options)).toEqual([
    null,
    'api/views.py',
    'jobs/run.py',
  ]);
});

test('Go paths follow the nearest go.mod, and other modules stay out', async () => {
  const texts = { 'go.mod': 'module example.com/shop/v2\r\n', 'tools/go.mod': '// tools\nmodule example.com/gen\n' };
  const files = ['go.mod', 'tools/go.mod', 'db/db.go', 'tools/main.go', 'main.go'];
  const listed = ['shop/v2/db/db.go', 'shop/db/db.go', 'gen/main.go', 'dep/db/db.go', 'shop/v2/cmd/main.go'];
  expect(await landings(files, under('example.com/', listed), { format: 'go', texts })).toEqual([
    'db/db.go',
    'db/db.go',
    'tools/main.go',
    null,
    null,
  ]);
});

test('a Go module in a subfolder maps without a readable go.mod', async () => {
  const files = ['app/go.mod', 'app/db/db.go', 'app/main.go'];
  const listed = under('example.com/shop/', ['db/db.go', 'main.go']);
  for (const at of ['app/coverage.out', 'coverage.out']) {
    expect(await landings(files, listed, { format: 'go', at })).toEqual(files.slice(1));
  }
});

test('JaCoCo paths go to the module of the report or group, and never by name alone', async () => {
  const [a, b] = ['a', 'b'].map((module) => `${module}/src/main/java/org/Key.java`);
  const files = [a, b, 'b/src/main/java/org/Gone.java', 'a/src/main/java/com/org/Only.java'];
  const map = (at, listed) => landings(files, listed, { format: 'jacoco', at });
  expect(await map('a/target/site/jacoco/jacoco.xml', ['org/Key.java', 'org/Gone.java'])).toEqual([a, null]);
  expect(await map('jacoco.xml', ['org/Key.java', 'org/Only.java'])).toEqual([null, null]);
  expect(await map('jacoco.xml', [{ path: 'org/Key.java', module: 'b' }])).toEqual([b]);
});

test('lists what did not map, and fails where nothing did', async () => {
  const repo = project(['src/cart.js', 'package.json'], { 'coverage/lcov.info': fixture('lcov.info') });
  expect((await repo.measure()).reports).toMatchObject([{ mapped: 1, listed: 2, unmapped: ['src/tax.js'] }]);
  repo.write({ 'coverage/lcov.info': lcov({ 'lib/x.js': '1' }) });
  await expect(repo.measure()).rejects.toMatchObject({
    message: expect.stringContaining('lib/x.js'),
    help: expect.stringContaining('npx c8'),
  });
});

test('with a minority of files deleted, a path lands on its own file or nowhere', async () => {
  const folder = fc.array(fc.constantFrom('src', 'lib', 'util'), { maxLength: 3 });
  const path = fc.tuple(folder, fc.constantFrom('index.ts', 'a.ts', 'b.ts')).map((steps) => steps.flat().join('/'));
  const paths = fc.uniqueArray(path, { minLength: 6, maxLength: 30 });
  const prefixes = fc.constantFrom('', '/ci/shop/', 'C:/shop/shop/', 'shop/', '/home/me/shop/');
  await fc.assert(
    fc.asyncProperty(paths, prefixes, async (listed, prefix) => {
      const kept = listed.slice(2);
      expect(await landings(kept, under(prefix, listed))).toEqual([null, null, ...kept]);
    }),
    { numRuns: 500 },
  );
});
