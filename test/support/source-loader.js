// Lets Node import src/ itself. Vitest's own loader reads every imported name through a getter,
// which makes the property tests much slower.
import { readFileSync } from 'node:fs';
import { register } from 'node:module';
import { fileURLToPath } from 'node:url';
import { isMainThread } from 'node:worker_threads';
import { transform } from 'esbuild';
import { VALIDATOR_SUFFIX, validatorSource } from '../../scripts/validator.js';

const SOURCE = new URL('../../src/', import.meta.url).href;

// Node loads this file again in a thread of its own, where it calls `load`.
if (isMainThread) register(import.meta.url);

export async function load(url, context, nextLoad) {
  const module = (source) => ({ format: 'module', source, shortCircuit: true });
  if (VALIDATOR_SUFFIX.test(url)) return module(validatorSource(fileURLToPath(url)));
  if (!url.startsWith(SOURCE)) return nextLoad(url, context);
  const sourcefile = fileURLToPath(url);
  const options = { loader: 'ts', target: 'node20.19', sourcefile, sourcemap: 'inline' };
  return module((await transform(readFileSync(sourcefile, 'utf8'), options)).code);
}
