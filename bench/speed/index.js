// Measures whole processes on made-up inputs, and prints the tables of docs/benchmarks.md.
//   npm run bench -- [ROW...] [--peers DIR] [--against DIR] [--keep DIR] [--rounds N]
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { availableParallelism, cpus, tmpdir, type } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { input } from './inputs.js';
import { sideBySide } from './measure.js';
import { PEERS, ROWS } from './rows.js';
import { peerTable, speedTable } from './table.js';

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: Object.fromEntries(['peers', 'against', 'keep', 'rounds'].map((name) => [name, { type: 'string' }])),
});
const unknown = positionals.find((name) => !Object.hasOwn(ROWS, name));
if (unknown) throw new Error(`there is no row "${unknown}": choose from ${Object.keys(ROWS).join(', ')}`);
if (!/^\d+$/.test(flags.rounds ?? '0')) throw new Error('--rounds takes a whole number');

const installedPeers = (flags.peers ? PEERS : []).flatMap(({ row, name, bin, args, prints }) => {
  if (positionals.length > 0 && !positionals.includes(row)) return [];
  const folder = resolve(flags.peers, 'node_modules', name);
  const manifest = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const title = `${name} ${manifest.version}: \`${bin} ${args.join(' ')}\``;
  return { row, title, args: [join(folder, manifest.bin[bin]), ...args], statuses: [0, 1, 2], prints };
});

const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'perms-bench-')));
const folder = resolve(flags.keep ?? scratch);
// Nothing else is passed on: NODE_EXTRA_CA_CERTS, for one, slows Node's start and would flatter every ratio.
const env = { PATH: process.env.PATH, HOME: join(scratch, 'home') };

function commandOn(name, { args, prints, writes, stdin }) {
  const cwd = input(name, folder, env);
  const git = (...words) => execFileSync('git', words, { cwd, env });
  const reset = () => {
    git('reset', '-q', '--hard');
    git('clean', '-qfd');
  };
  return { cwd, env, args, prints, input: stdin?.(cwd), reset: writes ? reset : undefined };
}

function measure(row) {
  const ownPeers = installedPeers.filter((peer) => ROWS[peer.row] === row);
  const others = [row.baseline ?? [], row.floor ?? [], ownPeers].flat();
  const own = [row.input, `${row.input}-tenth`].map((name) => commandOn(name, row));
  const hasOther = flags.against && !row.isNew;
  const other = hasOther ? [{ ...own[0], args: row.args.with(0, resolve(flags.against, 'bin/perms.js')) }] : [];
  const onInput = (command) => ({
    ...command,
    cwd: input(command.on ?? row.input, folder, env),
    input: own[0].input,
    env,
  });
  console.error(`Measuring ${row.title}`);
  const results = sideBySide([...other, ...own, ...others.map(onInput)], Number(flags.rounds ?? row.rounds));
  const against = hasOther && results.shift();
  const [full, tenth, baseline, ...rest] = results;
  const floor = row.floor && rest.shift();
  const peers = rest.map((peer, index) => ({ ...ownPeers[index], ...peer }));
  return { row, full, tenth, baseline, floor, peers, against };
}

try {
  mkdirSync(env.HOME);
  const results = (positionals.length > 0 ? positionals : Object.keys(ROWS)).map((name) => measure(ROWS[name]));
  const git = execFileSync('git', ['--version'], { encoding: 'utf8' }).trim().replace('version ', '');
  const machine = `On ${availableParallelism()} cores of ${cpus()[0].model}, with ${type()}, Node ${process.versions.node} and ${git}:`;
  const peerTables = installedPeers.length > 0 ? [peerTable(results)] : [];
  console.log([machine, speedTable(results), ...peerTables].join('\n\n'));
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
