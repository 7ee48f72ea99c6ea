import { spawnSync } from 'node:child_process';
import { cpSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { PROJECT_ROOT, repository } from '../support/repository.ts';

test('bytecode is kept after real work, holds nothing of the repository, and is replaced when V8 refuses it', () => {
  const repo = repository({ '.claude/settings.json': { permissions: { deny: ['Edit(/unusual-name/**)'] } } });
  const [bin, dist] = [repo.locate('~/install/bin'), repo.locate('~/install/dist')];
  cpSync(join(PROJECT_ROOT, 'bin'), bin, { recursive: true });
  const scripts = ['cli.js'];
  for (const name of scripts) cpSync(join(PROJECT_ROOT, 'dist', name), join(dist, name));
  const options = { cwd: repo.root, env: repo.env, encoding: 'utf8' };
  const explain = (argument) =>
    spawnSync(process.execPath, [join(bin, 'perms.js'), 'explain', argument], options).stdout;

  explain('--help');
  explain('--no-such-flag');
  expect(readdirSync(dist)).toEqual(scripts);

  const answer = explain('unusual-name/a');
  expect(answer).toContain('deny');
  expect(readdirSync(dist)).toEqual([...scripts, expect.stringMatching(/^explain-.*\.bytecode$/)]);
  const kept = join(dist, readdirSync(dist)[1]);
  expect(readFileSync(kept).includes('unusual-name')).toBe(false);

  const { ino } = statSync(kept);
  expect(explain('unusual-name/a')).toBe(answer);
  expect(statSync(kept).ino).toBe(ino);

  writeFileSync(kept, readFileSync(kept).subarray(0, 1000));
  expect(explain('unusual-name/a')).toBe(answer);
  expect(statSync(kept).size).toBeGreaterThan(1000);
});
