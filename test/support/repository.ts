import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { inNewProcess, inThread, needsProcess } from './cli.ts';
import { contentOf } from './memory.ts';

export const PROJECT_ROOT = fileURLToPath(new URL('../..', import.meta.url));
export { BIN } from './cli.ts';

/** A real git repository in a home of its own. A value that is not text is written as JSON; `~/` is that home. */
export function repository(files = {}, { commit = true } = {}) {
  const home = mkdtempSync(join(homedir(), 'home-'));
  const root = join(home, 'project');
  const env = { PATH: process.env.PATH, HOME: home, USERPROFILE: home, NO_COLOR: '1', GIT_CONFIG_NOSYSTEM: '1' };
  const locate = (path) => (path.startsWith('~/') ? join(home, path.slice(2)) : resolve(root, path));
  const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.com'];
  // Each commit would otherwise start a second git, to see whether the repository needs tidying.
  const config = [...identity, '-c', 'maintenance.auto=false'];
  function run(runner, args, { cwd = '.', input = '', env: more = {} }) {
    const { status, stdout, stderr } = runner(args, { cwd: locate(cwd), env: { ...env, ...more }, input });
    return { status, stdout, stderr, json: () => JSON.parse(stdout) };
  }
  const repo = {
    home,
    root,
    env,
    locate,
    git: (...args) => execFileSync('git', [...config, ...args], { cwd: root, env, encoding: 'utf8', stdio: 'pipe' }),
    write(more) {
      for (const [path, content] of Object.entries(more)) {
        mkdirSync(dirname(locate(path)), { recursive: true });
        writeFileSync(locate(path), contentOf(content));
      }
    },
    link(path, target) {
      mkdirSync(dirname(locate(path)), { recursive: true });
      symlinkSync(target, locate(path));
    },
    read: (path) => readFileSync(locate(path), 'utf8'),
    readJson: (path) => JSON.parse(repo.read(path)),
    exists: (path) => existsSync(locate(path)),
    commit(more = {}, message = 'change') {
      repo.write(more);
      repo.git('add', '-A');
      repo.git('commit', '-q', '--allow-empty', '-m', message);
    },
    /** Runs the built CLI, without a new process where the command needs none. */
    perms: (args, options = {}) => run(needsProcess(args, options) ? inNewProcess : inThread, args, options),
    /** Runs the built CLI in a new process, for a test of its start, its memory or its stack. */
    spawn: (args, options = {}) => run(inNewProcess, args, options),
  };
  mkdirSync(root);
  repo.git('init', '-q', '-b', 'main');
  if (commit) repo.commit(files, 'start');
  else repo.write(files);
  return repo;
}
