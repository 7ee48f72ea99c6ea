import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: { coverage: { include: ['ui/**/*.{js,ts,tsx}'], reporter: ['lcovonly'], clean: false } },
});
