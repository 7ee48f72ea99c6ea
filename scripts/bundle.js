// Writes dist/, with each command in a chunk that loads only when that command runs.
import { mkdtempSync, renameSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { VALIDATOR_SUFFIX, validatorSource } from './validator.js';

const root = fileURLToPath(new URL('..', import.meta.url));

const validators = {
  name: 'validators',
  setup(builder) {
    builder.onResolve({ filter: VALIDATOR_SUFFIX }, ({ path, resolveDir }) => ({
      path: resolve(resolveDir, path.replace(VALIDATOR_SUFFIX, '')),
      suffix: '?validator',
    }));
    builder.onLoad({ filter: /\.schema\.json$/ }, ({ path, suffix }) =>
      suffix ? { contents: validatorSource(path), resolveDir: root } : undefined,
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

export async function bundle(outdir, entryPoints = { perms: 'src/cli/main.ts' }) {
  await build({
    absWorkingDir: root,
    entryPoints,
    outdir,
    outExtension: { '.js': '.mjs' },
    bundle: true,
    splitting: true,
    minify: true,
    format: 'esm',
    platform: 'node',
    target: 'node20',
    mainFields: ['module', 'main'],
    // Bundled CommonJS packages expect these.
    banner: { js: "const require=process.getBuiltinModule('module').createRequire(import.meta.url);" },
    define: { __dirname: 'import.meta.dirname', __filename: 'import.meta.filename' },
    plugins: [validators, inlined],
    logLevel: 'warning',
  });
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const fresh = mkdtempSync(join(root, '.dist-'));
  try {
    await bundle(join(fresh, 'dist'), { perms: 'src/cli/main.ts', action: 'src/cli/action/main.ts' });
    rmSync(join(root, 'dist'), { recursive: true, force: true });
    renameSync(join(fresh, 'dist'), join(root, 'dist'));
  } finally {
    rmSync(fresh, { recursive: true, force: true });
  }
}
