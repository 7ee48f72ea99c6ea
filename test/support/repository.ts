import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

export const PROJECT_ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const BIN = join(PROJECT_ROOT, 'bin/perms.js');

/** A real git repository in a home of its own. A value that is not text is written as JSON; `~/` is that home. */
export function repository(files = {}, { commit = true } = {}) {
  const home = mkdtempSync(join(homedir(), 'home-'));
  const root = join(home, 'project');
  const env = { PATH: process.env.PATH, HOME: home, USERPROFILE: home, NO_COLOR: '1', GIT_CONFIG_NOSYSTEM: '1' };
  const locate = (path) => (path.startsWith('~/') ? join(home, path.slice(2)) : resolve(root, path));
  const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.com'];
  const repo = {
    home,
    root,
    env,
    locate,
    git: (...args) => execFileSync('git', [...identity, ...args], { cwd: root, env, encoding: 'utf8', stdio: 'pipe' }),
    write(more) {
      for (const [path, content] of Object.entries(more)) {
        const isText = typeof content === 'string' || content instanceof Uint8Array;
        mkdirSync(dirname(locate(path)), { recursive: true });
        writeFileSync(locate(path), isText ? content : `${JSON.stringify(content, null, 2)}\n`);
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
    /** Runs the built CLI. */
    perms(args, { cwd = '.', input = '', env: more = {} } = {}) {
      const options = { cwd: locate(cwd), env: { ...env, ...more }, input, encoding: 'utf8', maxBuffer: 2 ** 28 };
      const { status, stdout, stderr } = spawnSync(process.execPath, [BIN, ...args], options);
      return { status, stdout, stderr, json: () => JSON.parse(stdout) };
    },
  };
  mkdirSync(root);
  repo.git('init', '-q', '-b', 'main');
  if (commit) repo.commit(files, 'start');
  else repo.write(files);
  return repo;
}
