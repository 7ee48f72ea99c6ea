import { execFileSync } from 'node:child_process';
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeLogs } from './logs.js';
import { makeRepository } from './repository.js';
import { perms } from './rows.js';

const INPUTS = {
  small: { files: 1000, rules: 60 },
  'small-tenth': { files: 100, rules: 6 },
  rules: { files: 1000, rules: 1000 },
  'rules-tenth': { files: 1000, rules: 100 },
  writes: { files: 1000, rules: 1000, pathTool: 'Write' },
  'writes-tenth': { files: 1000, rules: 100, pathTool: 'Write' },
  edits: { files: 1000, rules: 1000, pathTool: 'Edit' },
  large: { files: 100_000, rules: 60, commits: 20_000, reportMegabytes: 100 },
  'large-tenth': { files: 10_000, rules: 60, commits: 2000, reportMegabytes: 10 },
  hooked: { files: 1000, rules: 60, reportMegabytes: 1, isHooked: true },
  'hooked-tenth': { files: 100, rules: 60, reportMegabytes: 0.1, isHooked: true },
  'hooked-large': { files: 100_000, rules: 60, reportMegabytes: 20, isHooked: true },
  'hooked-large-tenth': { files: 10_000, rules: 60, reportMegabytes: 2, isHooked: true },
  logs: { files: 1000, rules: 60, logMegabytes: 1024 },
  'logs-tenth': { files: 1000, rules: 60, logMegabytes: 102.4 },
};

/** The root of the input's repository. One that an earlier run finished is used again. */
export function input(name, folder, env) {
  const [home, spec] = [join(folder, name), INPUTS[name]];
  const [root, done] = [join(home, 'repo'), join(home, 'done')];
  if (existsSync(done)) return root;
  console.error(`Making ${root}`);
  rmSync(home, { recursive: true, force: true });
  makeRepository(root, env, spec);
  if (spec.logMegabytes) writeLogs(join(home, 'logs'), root, spec.logMegabytes);
  if (spec.isHooked)
    execFileSync(process.execPath, perms('init', '--by-coverage', '--enforce'), { cwd: root, env, stdio: 'ignore' });
  writeFileSync(done, '');
  return root;
}
