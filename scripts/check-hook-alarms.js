// Puts the commands that agents really typed to the hook, and counts its objections. No command is run.
//   node scripts/check-hook-alarms.js FOLDER     each file there has a repository's paths, manifests and labelled calls
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { bundleModules } from './bundle.js';

const MOST_FALSE_ALARMS = 0.005;
const BIN = fileURLToPath(new URL('../bin/perms.js', import.meta.url));
const folder = realpathSync(process.argv[2]);
const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'perms-alarms-')));
process.env.HOME = scratch;
const judged = [];
try {
  await bundleModules(join(scratch, 'code'), { hook: 'src/commands/enforce/index.ts' });
  const { enforce } = await import(pathToFileURL(join(scratch, 'code/hook.mjs')));
  for (const name of readdirSync(folder)) {
    const { paths, files, calls } = JSON.parse(readFileSync(join(folder, name), 'utf8'));
    const cwd = join(scratch, name);
    for (const [path, content] of [...paths.map((each) => [each, '']), ...Object.entries(files)]) {
      mkdirSync(dirname(join(cwd, path)), { recursive: true });
      writeFileSync(join(cwd, path), typeof content === 'string' ? content : JSON.stringify(content));
    }
    execFileSync('git', ['init', '-q'], { cwd });
    execFileSync(process.execPath, [BIN, 'init', '--enforce'], { cwd, stdio: 'ignore' });
    process.chdir(cwd);
    for (const { bash, label } of calls) {
      const event = {
        hook_event_name: 'PreToolUse',
        session_id: 's',
        cwd,
        tool_name: 'Bash',
        tool_input: { command: bash.replaceAll('/home/dev/project', cwd) },
      };
      judged.push({
        bash,
        label,
        reason: (await enforce('claude', JSON.stringify(event)))?.hookSpecificOutput.permissionDecisionReason,
      });
    }
  }
} finally {
  rmSync(scratch, { recursive: true, force: true });
}

const [free, gated] = ['free', 'gated'].map((wanted) => judged.filter(({ label }) => label === wanted));
const alarms = free.filter(({ reason }) => reason);
for (const { bash, reason } of alarms) console.log(`${JSON.stringify(bash.slice(0, 200))}\n  ${reason}`);
console.log(
  `The hook objects to ${alarms.length} of ${free.length} harmless commands, and ${gated.filter(({ reason }) => reason).length} of ${gated.length} risky ones.`,
);
process.exitCode = Number(alarms.length > MOST_FALSE_ALARMS * free.length);
