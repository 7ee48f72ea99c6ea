// Holds the report readers against a folder of real reports, whose totals are in its expected.json.
//   node scripts/check-coverage-totals.js FOLDER
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { isDeepStrictEqual } from 'node:util';
import { build } from 'esbuild';

async function loadReader() {
  const scratch = mkdtempSync(join(tmpdir(), 'perms-totals-'));
  try {
    const entry = fileURLToPath(new URL('../src/facts/coverage/read.ts', import.meta.url));
    const outfile = join(scratch, 'read.cjs');
    // The `main` of jsonc-parser is a UMD file, whose imports a bundler cannot follow.
    const mainFields = ['module', 'main'];
    await build({ entryPoints: [entry], outfile, bundle: true, platform: 'node', mainFields, logLevel: 'warning' });
    return (await import(pathToFileURL(outfile))).default.readReport;
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

function totalsOf({ format, files }, sampled) {
  const sum = (key) => files.reduce((total, { tally }) => total + tally[key], 0);
  const countsOf = (name) => {
    const { covered, total } = files.find(({ path }) => path === name)?.tally ?? {};
    return [name, { covered, total }];
  };
  return {
    format,
    files: files.length,
    filesWithNoLines: files.filter(({ tally }) => tally.total === 0).length,
    covered: sum('covered'),
    total: sum('total'),
    perFile: Object.fromEntries(sampled.map(countsOf)),
  };
}

const [folder] = process.argv.slice(2);
if (!folder) {
  console.error('usage: node scripts/check-coverage-totals.js FOLDER');
  process.exit(2);
}
const readReport = await loadReader();
const cases = Object.entries(JSON.parse(readFileSync(join(folder, 'expected.json'), 'utf8')));
let failed = 0;
for (const [name, { files, filesWithNoLines, covered, total, perFile }] of cases) {
  const expected = { format: name.split('/')[0], files, filesWithNoLines, covered, total, perFile };
  const actual = await readReport(resolve(folder, name)).then(
    (report) => totalsOf(report, Object.keys(perFile)),
    (error) => error.message,
  );
  if (isDeepStrictEqual(actual, expected)) continue;
  failed++;
  console.log(`FAIL ${name}\n  expected ${JSON.stringify(expected)}\n  got      ${JSON.stringify(actual)}`);
}
console.log(`${cases.length - failed} passed, ${failed} failed`);
process.exitCode = failed > 0 || cases.length === 0 ? 1 : 0;
