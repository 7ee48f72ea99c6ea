import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { example } from './support/example.ts';
import { PROJECT_ROOT } from './support/repository.ts';

test('the tested interface is allowed, and untested code and deployment are denied', () => {
  const repo = example();
  expect(repo.perms(['init', '--by-coverage']).status).toBe(0);
  const { allow, deny } = repo.readJson('.claude/settings.json').permissions;
  expect(allow.filter((rule) => rule.startsWith('Edit('))).toEqual(['Edit(/README.md)', 'Edit(/ui/app-react/**)']);
  expect(deny).toEqual(
    expect.arrayContaining(['Edit(/ui/legacy/**)', 'Edit(/app/**)', 'Edit(/deploy/**)', 'Edit(/.github/workflows/**)']),
  );
  expect(repo.perms(['lint', '--format', 'json']).json().findings).toEqual([]);
});

test('the demo prints each command before its output', () => {
  const { status, stdout } = spawnSync(process.execPath, ['scripts/demo.js'], { cwd: PROJECT_ROOT, encoding: 'utf8' });
  expect(status).toBe(0);
  const [, init, explain, lint] = stdout.split('\n$ perms ');
  expect(init).toMatch(/^init --by-coverage\n.*Edit\(\/ui\/app-react\/\*\*\)/s);
  expect(explain).toMatch(/^explain .*allow.*deny/s);
  expect(lint).toMatch(/^lint\n.*write-rule/s);
});
