// Kills `perms cap run` at random points, starts 8 runs at once, and counts what the command really did.
//   node bench/cap-crashes.js [KILLS]
import { execFileSync, spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

const BIN = fileURLToPath(new URL('../bin/perms.js', import.meta.url));
const AT_ONCE = 8;
const kills = Number(process.argv[2] ?? 200);
const root = mkdtempSync(join(tmpdir(), 'perms-cap-'));
const options = { cwd: root, env: { PATH: process.env.PATH, HOME: root } };
const read = (path) => (existsSync(join(root, path)) ? readFileSync(join(root, path), 'utf8') : '');
const cap = (...args) => execFileSync(process.execPath, [BIN, 'cap', ...args], { ...options, stdio: 'pipe' });
const start = (job, list) =>
  spawn(process.execPath, [BIN, 'cap', 'run', job, list], { ...options, stdio: 'ignore', detached: true });

function list(name, from, amount) {
  writeFileSync(join(root, name), Array.from({ length: amount }, (_, index) => `t${from + index}\n`).join(''));
  return name;
}

function approve(job, amount, max) {
  cap(
    'approve',
    job,
    list(job, 0, amount),
    '--yes',
    '--max',
    `${max}`,
    '--',
    'sh',
    '-c',
    `echo "$1" >> ${job}.sent`,
    'sh',
    '{}',
  );
}

function judge(job) {
  const sent = read(`${job}.sent`).split('\n').filter(Boolean);
  const [{ done, open, max }] = JSON.parse(cap('status', job, '--format', 'json')).jobs;
  const twice = sent.length - new Set(sent).size;
  console.log(
    `${job}: ${sent.length} actions of at most ${max}, ${twice} twice; the ledger has ${done} done and ${open.length} unknown`,
  );
  if (twice > 0 || sent.length > max || sent.length === 0 || sent.length < done || sent.length > done + open.length)
    process.exitCode = 1;
}

try {
  execFileSync('git', ['init', '--quiet'], options);
  approve('killed', 50 * kills, 50 * kills);
  for (let round = 0; round < kills; round++) {
    const ledger = read('.perms/jobs/killed/ledger.jsonl');
    const run = start('killed', 'killed');
    const ended = once(run, 'exit');
    // Start-up is most of a run, and a kill there tests little.
    while (run.exitCode === null && read('.perms/jobs/killed/ledger.jsonl') === ledger) await setTimeout(2);
    await setTimeout(createHash('sha256').update(`${round}`).digest()[0] % 25);
    // Every other time, the command outlives the run.
    if (run.exitCode === null) process.kill(round % 2 ? run.pid : -run.pid, 'SIGKILL');
    await ended;
  }
  await setTimeout(200);
  judge('killed');

  // Each list fits the total and overlaps the next; together they do not fit.
  approve('together', 30 * (AT_ONCE + 1), 100);
  const runs = Array.from({ length: AT_ONCE }, (_, index) => start('together', list(`part${index}`, 30 * index, 60)));
  await Promise.all(runs.map((run) => once(run, 'exit')));
  judge('together');
} finally {
  rmSync(root, { recursive: true, force: true });
}
