// The library's entry. An install from git has no dist/ until the first call makes it.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';

async function load() {
  const dist = fileURLToPath(new URL('../dist', import.meta.url));
  const folder = existsSync(dist) ? dist : await (await import('../scripts/first-run.js')).bundleOnce();
  return import(pathToFileURL(join(folder, 'library.mjs')).href);
}

let library;

// With no top-level await, CommonJS can require this file too.
const onDemand = (name) => async (options) => {
  library ??= load();
  return (await library)[name](options);
};

export const lint = onDemand('lint');
export const explain = onDemand('explain');
export const diff = onDemand('diff');
