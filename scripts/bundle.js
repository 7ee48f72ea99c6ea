// Writes dist/: the command line as a few scripts, and what Node imports as ES modules.
import { createHash } from 'node:crypto';
import { mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { VALIDATOR_SUFFIX, validatorSource } from './validator.js';

const root = fileURLToPath(new URL('..', import.meta.url));

const validatorSources = new Map();

function validatorOf(path) {
  if (!validatorSources.has(path)) validatorSources.set(path, validatorSource(path));
  return validatorSources.get(path);
}

const validators = {
  name: 'validators',
  setup(builder) {
    builder.onResolve({ filter: VALIDATOR_SUFFIX }, ({ path, resolveDir }) => ({
      path: resolve(resolveDir, path.replace(VALIDATOR_SUFFIX, '')),
      suffix: '?validator',
    }));
    builder.onLoad({ filter: /\.schema\.json$/ }, ({ path, suffix }) =>
      suffix ? { contents: validatorOf(path), resolveDir: root } : undefined,
    );
  },
};

const INLINE_SUFFIX = /\?inline$/;

/** `page.ts?inline` is that file bundled for a browser, as text. */
const inlined = {
  name: 'inlined',
  setup(builder) {
    builder.onResolve({ filter: INLINE_SUFFIX }, ({ path, resolveDir }) => ({
      path: resolve(resolveDir, path.replace(INLINE_SUFFIX, '')),
      namespace: 'inline',
    }));
    builder.onLoad({ filter: /./, namespace: 'inline' }, async ({ path }) => {
      // The page's tsconfig extends one that the package leaves out.
      const tsconfigRaw = { compilerOptions: { strict: true } };
      const { outputFiles } = await build({
        entryPoints: [path],
        tsconfigRaw,
        bundle: true,
        minify: true,
        write: false,
      });
      return { contents: outputFiles[0].text, loader: 'text' };
    });
  },
};

const STAND_INS = {
  // With `DEBUG=*` set, simple-git would log the whole environment and every file that git prints, secrets included.
  debug: `const logger = () => Object.assign(() => {}, { namespace: '', extend: logger });
    module.exports = Object.assign(logger, { formatters: {} });`,
  // yargs uses these two to check its own state, and Node takes 3 ms to load the real module.
  assert: `exports.strictEqual = (a, b) => a === b || require('node:assert').strictEqual(a, b);
    exports.notStrictEqual = (a, b) => a !== b || require('node:assert').notStrictEqual(a, b);`,
};

const standIns = {
  name: 'stand-ins',
  setup(builder) {
    builder.onResolve({ filter: /^(debug|assert)$/ }, ({ path }) => ({ path, namespace: 'stand-in' }));
    builder.onLoad({ filter: /./, namespace: 'stand-in' }, ({ path }) => ({ contents: STAND_INS[path] }));
  },
};

const COMMON = {
  absWorkingDir: root,
  bundle: true,
  minify: true,
  platform: 'node',
  target: 'node20',
  mainFields: ['module', 'main'],
  plugins: [validators, inlined, standIns],
  logLevel: 'warning',
};

/** A function for bin/perms.js to compile. What the source imports dynamically is still evaluated only on demand. */
async function bundleScript(outdir, name, contents) {
  const { outputFiles } = await build({
    ...COMMON,
    stdin: { contents, resolveDir: root },
    format: 'cjs',
    supported: { 'dynamic-import': false },
    banner: { js: "(function(require,module,__dirname,__filename){'use strict';" },
    footer: { js: '})' },
    write: false,
  });
  const [{ text }] = outputFiles;
  const hash = createHash('sha256').update(text).digest('hex').slice(0, 16);
  mkdirSync(outdir, { recursive: true });
  writeFileSync(join(outdir, name), `// ${hash}\n${text}`);
}

export async function bundleModules(outdir, entryPoints) {
  await build({
    ...COMMON,
    entryPoints,
    outdir,
    outExtension: { '.js': '.mjs' },
    splitting: true,
    format: 'esm',
    // Bundled CommonJS packages expect these.
    banner: { js: "const require=process.getBuiltinModule('module').createRequire(import.meta.url);" },
    define: { __dirname: 'import.meta.dirname', __filename: 'import.meta.filename' },
  });
}

/** These run on every commit or push, and loading the other commands would take a tenth of their time. */
const QUICK_COMMANDS = ['lint', 'explain', 'diff'];

const alone = (name) => `import { ${name}Command } from './src/commands/${name}/command.ts';
  import { runCommand } from './src/commands/shared/run.ts';
  export const main = () => runCommand([${name}Command]);`;

export async function bundle(outdir) {
  const modules = { action: 'src/action/main.ts', library: 'src/index.ts' };
  await Promise.all([
    bundleScript(outdir, 'cli.js', "export * from './src/cli.ts';"),
    ...QUICK_COMMANDS.map((name) => bundleScript(outdir, `cli-${name}.js`, alone(name))),
    // The hook runs before each of an agent's calls, and loading the whole program would take a third of its time.
    bundleScript(outdir, 'hook.js', "export * from './src/commands/enforce/index.ts';"),
    bundleModules(outdir, modules),
  ]);
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const fresh = mkdtempSync(join(root, '.dist-'));
  try {
    await bundle(join(fresh, 'dist'));
    rmSync(join(root, 'dist'), { recursive: true, force: true });
    renameSync(join(fresh, 'dist'), join(root, 'dist'));
  } finally {
    rmSync(fresh, { recursive: true, force: true });
  }
}
