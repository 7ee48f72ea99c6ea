// Holds `perms lint` against real settings files, whose index.tsv says which of them Claude Code loads.
//   node scripts/check-real-settings.js FOLDER
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

const PERMS = fileURLToPath(new URL('../bin/perms.js', import.meta.url));
const LOADING_CHECKS = ['invalid-setting', 'invalid-syntax'];

/** Lints in an empty repository with an empty home, so that only the files themselves are judged. */
function findingsIn(paths) {
  const scratch = mkdtempSync(join(tmpdir(), 'perms-settings-'));
  try {
    const options = {
      cwd: scratch,
      env: { PATH: process.env.PATH, HOME: scratch },
      encoding: 'utf8',
      maxBuffer: 2 ** 28,
    };
    execFileSync('git', ['init', '--quiet'], options);
    const { status, stdout, stderr } = spawnSync(
      process.execPath,
      [PERMS, 'lint', '--format', 'json', ...paths],
      options,
    );
    if (status !== 0 && status !== 1) throw new Error(`perms lint failed: ${stderr}`);
    return JSON.parse(stdout).findings;
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

const [folder] = process.argv.slice(2);
if (!folder) {
  console.error('usage: node scripts/check-real-settings.js FOLDER');
  process.exit(2);
}
const cases = readFileSync(join(folder, 'index.tsv'), 'utf8')
  .split(/\r?\n/)
  .map((row) => row.split('\t'))
  .filter(([name, loads]) => name.endsWith('.json') && (loads === 'true' || loads === 'false'));
const faults = findingsIn(cases.map(([name]) => resolve(folder, name))).filter(({ check }) =>
  LOADING_CHECKS.includes(check),
);
let failed = 0;
for (const [name, loads] of cases) {
  const fault = faults.find(({ file }) => file.endsWith(`/${name}`));
  if ((loads === 'true') === (fault === undefined)) continue;
  failed++;
  console.log(`FAIL ${name}\n  ${fault ? `loads, but: ${fault.message}` : 'does not load, and nothing says so'}`);
}
console.log(`${cases.length - failed} passed, ${failed} failed`);
process.exitCode = failed > 0 || cases.length === 0 ? 1 : 0;
