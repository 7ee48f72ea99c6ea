// What is measured, and the targets. Commands are arguments to `node`.
import { fileURLToPath } from 'node:url';
import { REPORT } from './repository.js';

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
export const perms = (...args) => [here('../../bin/perms.js'), ...args];

const floorOf = (command) => ({ args: [here('floor.cjs'), command] });

const NODE = { title: '`node -e 0`', args: ['-e', '0'] };
/** As many as `init --by-coverage` replays. */
const REPLAYED_COMMITS = '200';

export const MOST_GROWTH = 12;

export const PEERS = [
  {
    row: 'lint',
    name: 'claude-code-lint',
    bin: 'claudelint',
    args: ['check-all', '--preset', 'all', '--no-cache'],
    prints: /settings/,
  },
  { row: 'lint', name: 'ecc-agentshield', bin: 'agentshield', args: ['scan', '--path', '.'], prints: /settings/ },
  { row: 'enforce', name: 'cc-safety-net', bin: 'cc-safety-net', args: ['hook', '--claude-code'], prints: /deny/ },
];

const ENFORCE = {
  args: perms('enforce', '--agent', 'claude'),
  isNew: true,
  stdin: (cwd) =>
    JSON.stringify({
      ...{ hook_event_name: 'PreToolUse', session_id: 'bench', cwd, tool_name: 'Bash' },
      tool_input: { command: 'sed -i s/a/b/ packages/p0/src/api/m0/part1.ts && git reset --hard' },
    }),
  prints: /permissionDecision/,
  baseline: NODE,
  rounds: 41,
  mostMegabytes: 80,
};

/** `prints` shows that a run did its work, and `writes` that its repository must be reset. The first release lacks a row with `isNew`. */
const LINT = { args: perms('lint'), prints: /missing-deploy-deny/, baseline: NODE, floor: floorOf('lint') };

export const ROWS = {
  lint: { ...LINT, title: '`lint`, 1,000 files, 60 rules', input: 'small', rounds: 15, mostRatio: 3, leastLead: 4 },
  enforce: { ...ENFORCE, title: '`enforce`, one command, 1,000 files', input: 'hooked', mostRatio: 1.8 },
  'enforce-files': {
    ...ENFORCE,
    title: '`enforce`, one command, 100,000 files',
    input: 'hooked-large',
    mostRatio: 2.5,
  },
  explain: {
    title: '`explain`, 1,000 files, 60 rules',
    input: 'small',
    args: perms('explain', 'packages/p0/src/api/m0/part1.ts', '--bash', 'git push origin main'),
    prints: /deny/,
    baseline: NODE,
    rounds: 15,
    mostRatio: 3,
  },
  'lint-files': { ...LINT, title: '`lint`, 100,000 files', input: 'large', rounds: 15, mostRatio: 10 },
  'lint-rules': { ...LINT, title: '`lint`, 1,000 rules', input: 'rules', rounds: 15, mostRatio: 10 },
  'lint-writes': {
    title: '`lint`, 1,000 `Write(path)` rules',
    input: 'writes',
    args: perms('lint'),
    prints: /write-rule/,
    baseline: { title: 'the same as `Edit`', args: perms('lint'), on: 'edits' },
    rounds: 3,
    mostRatio: 2,
  },
  diff: {
    title: '`diff`, 100,000 files',
    input: 'large',
    args: perms('diff'),
    prints: /deploy/,
    floor: floorOf('diff'),
    baseline: NODE,
    rounds: 15,
    mostRatio: 20,
  },
  init: {
    title: '`init --by-coverage`, 100,000 files, 100 MB of lcov, 20,000 commits',
    input: 'large',
    args: perms('init', '--by-coverage', '--agent', 'claude'),
    prints: /\.perms\/lock\.json/,
    writes: true,
    baseline: { title: 'the baseline', args: [here('baseline.js'), REPORT, REPLAYED_COMMITS] },
    rounds: 3,
    mostRatio: 3,
    mostMegabytes: 500,
  },
  stats: {
    title: '`stats`, 1 GB of logs',
    input: 'logs',
    args: perms('stats', '--logs', '../logs', '--format', 'json'),
    prints: /"calls": [1-9]/,
    rounds: 0,
    mostMegabytes: 200,
  },
};
