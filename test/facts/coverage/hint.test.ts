import { expect, test } from 'vitest';
import { coverageCommands } from '../../../src/facts/coverage/stacks.ts';
import { memorySnapshot } from '../../support/memory.ts';

const empty = (paths) => Object.fromEntries(paths.split(' ').map((path) => [path, '']));
const scripts = (all, more) => JSON.stringify({ scripts: all, ...more });
const GO = empty('go.mod a.go b.go c.go d.go e.go a_test.go');
const BUN = 'bun test --coverage --coverage-reporter=lcov';
const VITEST = 'vitest run --coverage --coverage.reporter=lcov';

test.each([
  [{ ...GO, ...empty('ui/app.js tools/gen.py') }, 'go test -coverprofile=coverage.out ./...'],
  [
    { ...GO, ...empty('docs/requirements.txt docs/conf.py site/a.js'), 'site/package.json': '{}' },
    'go test -coverprofile=coverage.out ./...',
  ],
  [{ ...GO, Makefile: 'test:\n\tgo test ./...\ncover:\n\tgo test -coverprofile=c.out ./...\n' }, 'make cover'],
  [{ ...empty('bun.lock a.ts'), 'package.json': '{}' }, BUN],
  [{ ...empty('bun.lock a.ts'), 'package.json': scripts({ coverage: 'bun test --coverage' }) }, BUN],
  [{ ...empty('bun.lock a.ts'), 'package.json': scripts({ test: 'vitest' }) }, `bunx ${VITEST}`],
  [{ ...empty('pnpm-lock.yaml a.ts'), 'package.json': scripts({ test: 'vitest' }) }, `pnpm exec ${VITEST}`],
  [
    { ...empty('yarn.lock a.ts'), 'package.json': scripts({ test: 'jest', 'test:cov': 'jest --coverage' }) },
    'yarn run test:cov',
  ],
  [
    { 'a.ts': '', 'package.json': scripts({ test: 'vitest', coverage: 'vitest --coverage && npm publish' }) },
    `npx ${VITEST}`,
  ],
  [
    {
      ...empty('pnpm-workspace.yaml a/a.test.ts b/b.test.ts'),
      'package.json': scripts({ coverage: 'vitest run --coverage' }),
      'a/package.json': '{}',
      'b/package.json': '{}',
    },
    'pnpm run coverage',
  ],
  [empty('uv.lock pyproject.toml a.py static/a.js static/b.js'), 'uv run pytest --cov=. --cov-report=xml'],
  [empty('manage.py requirements.txt'), 'coverage run --source=. manage.py test && coverage xml'],
  [empty('a.py b.py c.js'), 'pytest --cov=. --cov-report=xml'],
])('case %# is told one command', async (files, command) => {
  expect(await coverageCommands(memorySnapshot(files))).toEqual([command]);
});

test('scripts with no project of their own get no command', async () => {
  expect(await coverageCommands(memorySnapshot(empty('manage.py static/a.js')), ['static/a.js'])).toEqual([]);
});
