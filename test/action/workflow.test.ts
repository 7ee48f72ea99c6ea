import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { optionalProgram } from '../support/programs.ts';
import { PROJECT_ROOT, repository } from '../support/repository.ts';
import { ACTION } from './runner.ts';

const read = (path) => readFileSync(join(PROJECT_ROOT, path), 'utf8');
const ACTIONLINT = optionalProgram('actionlint');

test("every step runs in the action's folder, and has no expression in its script", () => {
  for (const step of ACTION.runs.steps) {
    expect(step['working-directory']).toMatch(/^\$\{\{ github.action_path \}\}$/);
    expect(step.run).not.toContain('{{');
  }
});

test('the manual lists every input', () => {
  for (const name of Object.keys(ACTION.inputs)) expect(read('docs/ci-and-hooks.md')).toContain(`| \`${name}\``);
});

test.skipIf(!ACTIONLINT)('actionlint accepts the action and the manual', () => {
  const documented = /```yaml\n(name: perms\n[\s\S]*?)```/.exec(read('docs/ci-and-hooks.md'))[1];
  const inputs = Object.fromEntries(Object.keys(ACTION.inputs).map((name) => [name, { type: 'string' }]));
  const repo = repository({
    'action.yml': read('action.yml'),
    // It reads the metadata of a local action only, and the steps of a workflow only.
    '.github/workflows/local.yml': documented.replace('OWNER/agent-perms@COMMIT', './'),
    '.github/workflows/documented.yml': documented,
    '.github/workflows/steps.yml': stringify({
      on: { workflow_call: { inputs } },
      jobs: { steps: { 'runs-on': 'ubuntu-latest', steps: ACTION.runs.steps } },
    }),
  });
  expect(spawnSync(ACTIONLINT, { cwd: repo.root, env: repo.env, encoding: 'utf8' })).toMatchObject({
    status: 0,
    stdout: '',
  });
});
