// What the benchmarks of features share. They work on clones, so a checkout is never changed.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const ROOT = fileURLToPath(new URL('..', import.meta.url));

export const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
export const percent = (share) => `${(100 * share).toFixed(1)}%`;

export function fail(message) {
  console.error(`error: ${message}`);
  process.exit(2);
}

/** The exports of some modules of src/, which Node 20 cannot import itself. */
export async function fromSource(...modules) {
  const contents = modules.map((path) => `export * from './src/${path}';`).join('\n');
  const banner = { js: `const require=process.getBuiltinModule('module').createRequire(${JSON.stringify(ROOT)});` };
  const options = { bundle: true, write: false, format: 'esm', platform: 'node', banner };
  const { outputFiles } = await build({ stdin: { contents, resolveDir: ROOT }, ...options });
  return import(`data:text/javascript;base64,${Buffer.from(outputFiles[0].contents).toString('base64')}`);
}

export async function withClone(checkout, work) {
  const home = mkdtempSync(join(tmpdir(), 'perms-bench-'));
  const root = join(home, 'clone');
  const env = { PATH: process.env.PATH, HOME: home, GIT_CONFIG_NOSYSTEM: '1' };
  const run = (program, args, more) =>
    execFileSync(program, args, { cwd: root, ...more, env, encoding: 'utf8', stdio: 'pipe', maxBuffer: 2 ** 28 });
  const git = (...args) => run('git', args);
  const perms = (args, input) =>
    JSON.parse(
      run(process.execPath, [join(ROOT, 'bin/perms.js'), ...args, '--agent', 'claude', '--format', 'json'], { input }),
    );
  try {
    run('git', ['clone', '--quiet', '--shared', resolve(checkout), root], { cwd: home });
    return await work({
      git,
      /** Runs `init` for one feature, and says where each path stands. Related files are allowed too. */
      scopeOf(name, paths) {
        const [{ patterns, related }] = perms(['init', '--by-feature', name, '--with-related']).features;
        const { results } = perms(['explain', '--calls', '-'], JSON.stringify(paths.map((edit) => ({ edit }))));
        git('reset', '--quiet', '--hard');
        git('clean', '--quiet', '-fdx');
        const allowed = new Set(paths.filter((_, index) => results[index].verdict === 'allow'));
        return { patterns, related: new Set(related.map(({ path }) => path)), allowed };
      },
    });
  } finally {
    rmSync(home, { recursive: true, force: true });
  }
}
