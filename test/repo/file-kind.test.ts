import { expect, test } from 'vitest';
import { fileKinds, routineKind, TEST_NAME_PATTERNS } from '../../src/facts/file-kind.ts';
import { list, listedFiles } from './listed-files.ts';

const cases = (table) => Object.entries(table).flatMap(([kind, paths]) => list(paths).map((path) => [path, kind]));

test.each(
  cases({
    source: `src/contest/a.ts latest.ts testimonials/a.tsx pkg/testing/a.go run.sh App.vue App.svelte Contest.java
      SpeedTest.java ab_test.py src/fixtures/match.ts ABTests/Flag.swift bin/run Makefile a.unknown README.go
      CMakeLists.txt q.sql mock_exam.py docs/conf.py view.html.erb`,
    test: `tests/a.py a/__tests__/b.json spec/a.rb e2e/a.ts a_test.go a.test.ts a.spec.rb test_a.py testdata/a.go
      internal/testutil/db.go Shop.Tests/Cart.cs ShopTests/CartTests.swift src/androidTest/A.kt vendor/a_test.go`,
    generated: 'a.pb.go a_pb2.py a_pb.ts mock_store.go src/__mocks__/fs.ts a.min.js',
    vendored: 'vendor/a.go third_party/a.c',
    other: 'README.md a.css a.json a.PNG a.d.ts LICENSE .gitignore',
  }),
)('%s is %s', async (path, kind) => {
  expect((await fileKinds(listedFiles([path])))(path)).toBe(kind);
});

test('a doubtful suffix marks a test beside the file that it tests', async () => {
  const kindOf = await fileKinds(listedFiles(['cart.py', 'cart_test.py']));
  expect(kindOf('cart_test.py')).toBe('test');
});

test('every match of a test pattern is a test, in any case', async () => {
  const kindOf = await fileKinds(listedFiles([]));
  for (const pattern of TEST_NAME_PATTERNS) {
    const path = pattern.replace('**', 'src').replace('*', 'cart');
    expect([kindOf(path), kindOf(path.toUpperCase())]).toEqual(['test', 'test']);
  }
});

test('honours .gitattributes, where the last line wins', async () => {
  const lines = ['\uFEFFapi/** linguist-generated=true', 'api/own.ts -linguist-generated', '# *.go linguist-generated'];
  const more = ['/lib.js linguist-vendored', 'vendor/** linguist-vendored=false', '*.q.ts text linguist-generated'];
  const kindOf = await fileKinds(listedFiles({ '.gitattributes': [...lines, ...more].join('\r\n') }));
  expect(list('api/a.ts api/own.ts a.go lib.js src/lib.js vendor/a.rb src/a.q.ts').map(kindOf)).toEqual(
    list('generated source source vendored source source generated'),
  );
});

test.each(
  cases({
    changelog: 'CHANGELOG.md NEWS .changeset/red.md',
    translation: 'po/de.po config/locales/de.yml res/values-de/strings.xml',
    lockfile: 'yarn.lock web/package-lock.json go.sum',
    docs: 'README.md docs/a.png',
    undefined: 'src/history.ts bin/history src/i18n/index.ts docs/conf.py package.json',
  }),
)('the routine kind of %s is %s', (path, kind) => {
  expect(String(routineKind(path))).toBe(kind);
});
