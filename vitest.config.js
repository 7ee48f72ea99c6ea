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

export default defineConfig({
  plugins: [validators],
  test: { include: ['test/**/*.test.ts'], setupFiles: ['test/support/setup.ts'], testTimeout: 120_000 },
});
