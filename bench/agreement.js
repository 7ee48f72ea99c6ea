// Holds `perms explain` against a real agent, on sampled paths of a repository where `perms init` has run.
//   ENGINES=DIR node bench/agreement.js REPO [--agent claude] [--paths 100] [--seed 1]
// ENGINES is the folder where npm installed the agents. The harness runs them in a jail, against a scripted model.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, lstatSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, posix, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';

const BIN = fileURLToPath(new URL('../bin/perms.js', import.meta.url));
const JAIL = fileURLToPath(new URL('../../shared/engines/jail', import.meta.url));
/** The files that each agent takes its rules from. The first has to exist. */
const SETTINGS = { claude: ['.claude/settings.json', '.claude/settings.local.json'], codex: ['.codex/config.toml'] };
const VERDICTS = ['allow', 'ask', 'deny'];
const NEW_SHARE = 0.2;
const SCRIPTS = 20;

function fail(message) {
  console.error(`error: ${message}`);
  process.exit(2);
}

function readArguments() {
  const text = (fallback) => ({ type: 'string', default: fallback });
  const options = { agent: text('claude'), paths: text('100'), seed: text('1') };
  try {
    return parseArgs({ options, allowPositionals: true });
  } catch (error) {
    return fail(error.message);
  }
}

const { values, positionals } = readArguments();
const { agent, seed } = values;
const size = Number(values.paths);
if (positionals.length !== 1) fail('usage: agreement.js REPO [--agent claude] [--paths 100] [--seed 1]');
if (!Object.hasOwn(SETTINGS, agent)) fail(`--agent takes ${Object.keys(SETTINGS).join(' or ')}`);
if (!Number.isInteger(size) || size < 1) fail('--paths takes a whole number from 1');
if (!process.env.ENGINES) fail('set ENGINES to the folder where npm installed the agents');
if (!existsSync(JAIL)) fail(`the harness is not at ${JAIL}`);
const root = resolve(positionals[0]);
if (!existsSync(join(root, SETTINGS[agent][0]))) fail(`${root} has no ${SETTINGS[agent][0]}; run \`perms init\` there`);

const home = mkdtempSync(join(tmpdir(), 'perms-agreement-'));
process.on('exit', () => rmSync(home, { recursive: true, force: true }));

function run(program, args, input) {
  const env = { PATH: process.env.PATH, HOME: home, ENGINES: resolve(process.env.ENGINES) };
  return execFileSync(program, args, { cwd: root, env, input, encoding: 'utf8', maxBuffer: 2 ** 28 });
}

function predict(calls) {
  const args = [BIN, 'explain', '--agent', agent, '--calls', '-', '--format', 'json'];
  return JSON.parse(run(process.execPath, args, JSON.stringify(calls))).results;
}

function shuffled(paths) {
  const keys = new Map(paths.map((path) => [path, createHash('sha256').update(`${seed}:${path}`).digest('hex')]));
  return paths.toSorted((a, b) => (keys.get(a) < keys.get(b) ? -1 : 1));
}

/** Takes from each predicted verdict in turn, since a plain sample would hold hardly any denied file. */
function evenSample(paths, amount) {
  const order = shuffled(paths);
  const results = predict(order.map((edit) => ({ edit })));
  return VERDICTS.flatMap((verdict) =>
    order.filter((_, index) => results[index].verdict === verdict).map((path, turn) => ({ path, turn })),
  )
    .sort((a, b) => a.turn - b.turn)
    .slice(0, amount)
    .map(({ path }) => path);
}

/** Paths that do not exist yet: beside a file under a like name, and in a new folder there. */
function newPaths(files) {
  const paths = files.flatMap((path) => {
    const { dir, base } = posix.parse(path);
    return [`new-${base}`, `new/${base}`, `new folder/${base}`].map((name) => posix.join(dir, name));
  });
  return [...new Set(paths)].filter((path) => !existsSync(join(root, path)));
}

// The jail gets the settings alone, so that a probe can fill each path. That leaves out links and the settings.
const settings = SETTINGS[agent].filter((path) => existsSync(join(root, path)));
const files = run('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'])
  .split('\0')
  .filter((path) => !settings.includes(path) && lstatSync(join(root, path), { throwIfNoEntry: false })?.isFile());
const existing = evenSample(files, Math.ceil(size * (1 - NEW_SHARE)));
const fresh = evenSample(newPaths(files), size - existing.length);
const isCodex = agent === 'codex';
const calls = [
  ...existing.map((edit) => ({ edit })),
  // Codex has one tool for both. A script also shows that its sandbox starts.
  ...fresh.map((path) => (isCodex ? { edit: path } : { write: path })),
  ...(isCodex ? existing.slice(0, SCRIPTS).map((script) => ({ script })) : []),
];

const scenario = {
  name: 'agreement',
  files: Object.fromEntries([
    // What Codex grants depends on which paths exist.
    ...(isCodex ? files.map((path) => [path, '']) : []),
    ...settings.map((path) => [path, readFileSync(join(root, path), 'utf8')]),
  ]),
  probes: calls,
};
const [{ probes, engine, refused }] = JSON.parse(run(JAIL, ['node', `${agent}.mjs`], JSON.stringify([scenario])));
if (refused) fail(`the agent did not start: ${refused}`);
const predicted = predict(calls);
const differing = predicted.filter(({ index, verdict }) => probes[index].verdict !== verdict);
for (const { index, call, verdict } of differing) {
  const { verdict: real = 'nothing', output = '' } = probes[index];
  console.log(`${JSON.stringify(call)}: predicted ${verdict}, got ${real} ${output}`.trimEnd());
}
const tally = VERDICTS.map((verdict) => `${probes.filter((probe) => probe.verdict === verdict).length} ${verdict}`);
console.log(
  `${agent} ${engine?.version}: ${calls.length - differing.length} of ${calls.length} agree (${existing.length} existing, ${fresh.length} new${isCodex ? `, ${SCRIPTS} scripts` : ''}; ${tally.join(', ')})`,
);
process.exitCode = differing.length > 0 ? 1 : 0;
