// Runs the review step of action.yml as a runner does. `.ci/action` runs the install step, and names its folder.
import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { PROJECT_ROOT } from '../support/repository.ts';

const FOLDER = process.env.INSTALLED_ACTION ?? PROJECT_ROOT;
export const ACTION = parse(readFileSync(join(FOLDER, 'action.yml'), 'utf8'));

export function runAction(repo, github, event, inputs = {}, workspace = repo.root) {
  const values = { 'github.action_path': FOLDER, 'github.token': 'write' };
  const expand = (text) => text.replace(/\$\{\{ (\S+) \}\}/g, (_, name) => values[name]);
  for (const [name, input] of Object.entries(ACTION.inputs))
    values[`inputs.${name}`] = inputs[name] ?? expand(input.default);
  repo.write({ '~/event.json': event, '~/summary.md': '' });
  const step = ACTION.runs.steps.find(({ id }) => id === 'review');
  const env = {
    ...repo.env,
    GITHUB_API_URL: github.url,
    GITHUB_EVENT_PATH: repo.locate('~/event.json'),
    GITHUB_REPOSITORY: 'team/project',
    GITHUB_STEP_SUMMARY: repo.locate('~/summary.md'),
    GITHUB_WORKSPACE: workspace,
    ...Object.fromEntries(Object.entries(step.env).map(([name, value]) => [name, expand(value)])),
  };
  const shell = ['--noprofile', '--norc', '-eo', 'pipefail', '-c', expand(step.run)];
  return new Promise((resolve) => {
    execFile('bash', shell, { cwd: expand(step['working-directory']), env }, (error, stdout, stderr) =>
      resolve({
        status: error?.code ?? 0,
        log: stdout + stderr,
        commands: stdout.replace(/^::stop-commands::(\S+)\n[\s\S]*?^::\1::\n/gm, ''),
        summary: repo.read('~/summary.md'),
      }),
    );
  });
}
