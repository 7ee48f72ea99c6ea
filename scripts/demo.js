// Shows the main job on a temporary copy of examples/planner, with a home folder of its own.
import { spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, readFileSync, realpathSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const bin = fileURLToPath(new URL('../bin/perms.js', import.meta.url));
const home = realpathSync(mkdtempSync(join(tmpdir(), 'perms-demo-')));
process.on('exit', () => rmSync(home, { recursive: true, force: true }));
const cwd = join(home, 'planner');
const inherited = Object.entries(process.env).filter(([name]) => !/^(GIT_|CLAUDE|CODEX|XDG_)/.test(name));
const env = { ...Object.fromEntries(inherited), HOME: home, USERPROFILE: home, GIT_CONFIG_NOSYSTEM: '1' };

function run(program, args, expected = 0) {
  const { status, error } = spawnSync(program, args, { cwd, env, stdio: 'inherit' });
  if (status === expected) return;
  console.error(`demo: ${program} ${error ? `did not start: ${error.message}` : `exited ${status}, not ${expected}`}`);
  process.exit(1);
}

function show(comment, args, expected) {
  console.log(`\n# ${comment}\n$ perms ${args.join(' ')}`);
  run(process.execPath, [bin, ...args], expected);
}

function replaceRule(from, to) {
  const path = join(cwd, '.claude/settings.json');
  writeFileSync(path, readFileSync(path, 'utf8').replace(JSON.stringify(from), JSON.stringify(to)));
}

cpSync(fileURLToPath(new URL('../examples/planner', import.meta.url)), cwd, { recursive: true });
run('git', ['init', '-q', '-b', 'main']);
run('git', ['add', '-A']);
run('git', ['-c', 'user.name=demo', '-c', 'user.email=demo@example.com', 'commit', '-q', '-m', 'Add the planner']);
// Copying may leave the code newer than its reports, which would then count as stale.
for (const name of ['lcov.info', 'coverage.out']) utimesSync(join(cwd, 'coverage', name), new Date(), new Date());

show('In a copy of examples/planner, only ui/app-react/ has tests.', ['init', '--by-coverage']);
show('What may the agent edit now, and why?', ['explain', 'ui/app-react/tasklists/tasks.ts', 'app/db/tasklist.go']);
replaceRule('Edit(/deploy/**)', 'Write(/deploy/**)');
show('The deny on deploy/ is changed to "Write(/deploy/**)", which looks just as safe.', ['lint'], 1);
