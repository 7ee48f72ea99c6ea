import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { PROJECT_ROOT } from '../support/repository.ts';

test('runs that are killed, or race, never act twice or pass the total', () => {
  const { status, stdout, stderr } = spawnSync(process.execPath, ['bench/cap-crashes.js', '10'], {
    cwd: PROJECT_ROOT,
    encoding: 'utf8',
  });
  expect(status, stdout + stderr).toBe(0);
  expect(stdout.match(/ 0 twice/g)).toHaveLength(2);
});
