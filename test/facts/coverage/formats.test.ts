import { describe, expect, test } from 'vitest';
import { fixture, lcov, project } from './support.ts';

const STAMP = 1767323045000;
const FORMATS = [
  ['lcov', 'lcov.info', 'src/cart.js', 'src/tax.js'],
  ['istanbul-final', 'istanbul-final.json', 'src/cart.js', 'src/tax.js'],
  ['istanbul-summary', 'istanbul-summary.json', 'src/cart.js', 'src/tax.js'],
  ['clover', 'clover.xml', 'src/Cart.php', 'src/Tax.php', STAMP],
  ['cobertura', 'cobertura.xml', 'Shop/Cart.cs', 'Shop/Tax.cs', STAMP],
  ['coveragepy-json', 'coveragepy.json', 'shop/cart.py', 'shop/tax.py', STAMP],
  ['go', 'go.out', 'cart/cart.go', 'tax.go'],
  ['jacoco', 'jacoco.xml', 'src/main/java/org/shop/Cart.java', 'src/main/java/org/shop/Tax.java', STAMP],
  ['simplecov', 'simplecov.json', 'lib/cart.rb', 'lib/tax.rb', STAMP],
].map(([format, name, cart, tax, madeAt]) => ({ format, text: fixture(name), cart, tax, madeAt }));

describe.each(FORMATS)('$format', ({ format, text, cart, tax, madeAt }) => {
  test('is known by its content, whatever its line ends', async () => {
    const repo = project([cart, tax], {
      clean: text,
      mac: text.replaceAll('\n', '\r'),
      saved: `\uFEFF\r\n${text.replaceAll('\n', '\r\n\r\n')}`,
    });
    for (const name of ['clean', 'mac', 'saved']) {
      const { figures, reports, warnings } = await repo.measure([name]);
      expect(figures).toEqual({ [cart]: '3/4', [tax]: '0/2' });
      expect(reports).toEqual([
        { path: name, format, mapped: 2, listed: 2, unmapped: [], madeAt: madeAt ?? expect.closeTo(Date.now(), -6) },
      ]);
      expect(warnings).toEqual([]);
    }
  });

  test('is an error when cut short', async () => {
    const repo = project([cart, tax], { report: text.slice(0, -8) });
    await expect(repo.measure(['report'])).rejects.toThrow(/report is cut short or corrupt/);
  });
});

test.each([
  ['SF:a.js\nDA:1,1\n', /ends inside the record of a\.js/],
  ['SF:a.js\nDA:1,1\nSF:b.js\nend_of_record\n', /line 3.*a\.js has no end_of_record/],
  ['SF:a.js\nDA:1,x\nend_of_record\n', /line 2, a hit count is not a whole number/],
  ['SF:a.js\nLF:1\nLH:2\nend_of_record\n', /more covered lines than lines/],
  [`SF:${'a'.repeat(2 ** 21)}`, /longer than 1 MiB/],
  ['<a>'.repeat(200), /nests deeper/],
  ['<testsuites><testsuite/></testsuites>', /not a coverage report/],
  ['{"name": "shop"}', /not a coverage report/],
  [Buffer.from(`\uFEFF${lcov({ 'a.js': '1' })}`, 'utf16le'), /UTF-16/],
  ['', /lists no files/],
])('refuses bad input %#', async (report, message) => {
  await expect(project(['a.js'], { report }).measure(['report'])).rejects.toThrow(message);
});

test('names a report that is missing or a folder', async () => {
  const repo = project(['src/a.js']);
  await expect(repo.measure(['gone.info'])).rejects.toThrow('gone.info does not exist');
  await expect(repo.measure(['src'])).rejects.toThrow('src is a folder');
});

test('lcov: lost lines, negative counts and checksums never raise the figure', async () => {
  const report = 'SF:a.js\nDA:1,1\nLF:4\nLH:1\nend_of_record\nSF:b.js\nDA:1,-3\nDA:2,1e+21,abc\nend_of_record\n';
  expect((await project(['a.js', 'b.js'], { report }).measure(['report'])).figures).toEqual({
    'a.js': '1/4',
    'b.js': '1/2',
  });
});

test('SimpleCov: a suite that last ran long ago does not count', async () => {
  const suite = (lines, timestamp) => ({ coverage: { '/ci/lib/a.rb': { lines } }, timestamp });
  const repo = project(['lib/a.rb'], {
    'coverage/.resultset.json': { Old: suite([1, 1], 1e9), New: suite([1, 0], 2e9) },
  });
  const { figures, warnings } = await repo.measure();
  expect(figures).toEqual({ 'lib/a.rb': '1/2' });
  expect(warnings).toEqual([expect.stringContaining('suite Old')]);
});

const method =
  '<methods><method name="a"><lines><line number="1" hits="1"/><line number="2" hits="0"/></lines></method></methods>';
test.each([
  [
    'Cobertura with lines only under methods',
    `<coverage line-rate="0.5"><packages><package><classes><class filename="lib/a.rb">${method}<lines/></class></classes></package></packages></coverage>`,
  ],
  ['simplecov-json', { files: [{ filename: '/ci/lib/a.rb', covered_percent: 50, coverage: { lines: [1, 0, null] } }] }],
  ['an older simplecov-json', { files: [{ filename: '/ci/lib/a.rb', covered_percent: 50, coverage: [1, 0, null] }] }],
])('%s is found and read', async (_, report) => {
  const name = typeof report === 'string' ? 'coverage/coverage.xml' : 'coverage/coverage.json';
  expect((await project(['lib/a.rb'], { [name]: report }).measure()).figures).toEqual({ 'lib/a.rb': '1/2' });
});
