import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { checksPage } from '../../scripts/checks-page.js';
import { repository } from '../support/repository.ts';

const run = (files, args) => repository(files, { commit: false }).perms(args).stdout;

test('each example fires its check, and the manual shows what it prints (`npm run docs` renews it)', () => {
  expect(readFileSync(new URL('../../docs/checks.md', import.meta.url), 'utf8')).toBe(checksPage(run));
});
