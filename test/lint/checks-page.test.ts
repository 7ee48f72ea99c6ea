import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { checksPage } from '../../scripts/checks-page.js';
import { repository } from '../support/repository.ts';

function run(files, args, move) {
  const repo = repository(files, { commit: move !== undefined });
  if (move) repo.git('mv', ...move);
  return repo.perms(args).stdout;
}

test('each example fires its check, and the manual shows what it prints (`npm run docs` renews it)', () => {
  expect(readFileSync(new URL('../../docs/checks.md', import.meta.url), 'utf8')).toBe(checksPage(run));
});
