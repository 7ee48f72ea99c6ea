import { readdirSync, readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';
import { VALIDATOR_SUFFIX, validatorSource } from './scripts/validator.js';

const validators = {
  name: 'validators',
  enforce: 'pre',
  async resolveId(id, importer) {
    if (!VALIDATOR_SUFFIX.test(id)) return undefined;
    const schema = await this.resolve(id.replace(VALIDATOR_SUFFIX, ''), importer);
    return `\0${schema.id}.validator`;
  },
  load: (id) => (id.endsWith('.json.validator') ? validatorSource(id.slice(1, -'.validator'.length)) : undefined),
};

const SOURCE = fileURLToPath(new URL('src/', import.meta.url)).replaceAll('\\', '/');
const testFiles = readdirSync(new URL('test', import.meta.url), { recursive: true })
  .filter((path) => path.endsWith('.test.ts'))
  .map((path) => `test/${path.replaceAll('\\', '/')}`);
/** Test files share their modules, which are slow to load. A file that replaces a module needs copies of its own. */
const mocking = testFiles.filter((path) => readFileSync(new URL(path, import.meta.url), 'utf8').includes('vi.mock('));

export default defineConfig({
  plugins: [validators],
  test: {
    setupFiles: ['test/support/setup.ts'],
    testTimeout: 120_000,
    maxWorkers: availableParallelism(),
    projects: [
      {
        extends: true,
        test: {
          name: 'shared',
          include: ['test/**/*.test.ts'],
          exclude: mocking,
          isolate: false,
          // The loader says why Node imports the source itself.
          execArgv: ['--import', new URL('test/support/source-loader.js', import.meta.url).href],
          server: { deps: { external: [new RegExp(`^${SOURCE.replace(/\W/g, '\\$&')}`)] } },
        },
      },
      { extends: true, test: { name: 'isolated', include: mocking } },
    ],
  },
});
