import { execFileSync } from 'node:child_process';
import { closeSync, mkdirSync, openSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { seeded, settingsOf, treeOf } from './tree.js';

export const REPORT = 'coverage/lcov.info';
const SETTINGS = '.claude/settings.json';

const data = (text) => `data ${Buffer.byteLength(text)}\n${text}\n`;

/** In the format of `git fast-import`. */
function commit(branch, number, files, parent = '') {
  const head = `commit refs/heads/${branch}\ncommitter Bench <bench@example.com> ${1.6e9 + number * 3600} +0000\n`;
  const changes = files.map(([path, text]) => `M 100644 inline ${path}\n${data(text)}`);
  return `${head}${data(`Change ${number}`)}${parent && `from refs/heads/${parent}\n`}${changes.join('')}`;
}

/** Lifts a deny, and allows a package and a command. */
function widened(settings) {
  const { allow, ask, deny } = JSON.parse(settings).permissions;
  const permissions = { allow: [...allow, 'Edit(/packages/p0/**)', 'Bash(git commit *)'], ask, deny: deny.slice(1) };
  return JSON.stringify({ permissions }, null, 2);
}

/** Most folders are well tested, some badly, and one file in ten is unlike its neighbours. */
function writeReport(path, sources, megabytes) {
  mkdirSync(dirname(path));
  const [random, report] = [seeded(2), openSync(path, 'w')];
  const shares = new Map();
  const anyShare = () => [0.95, 0.95, 0.9, 0.65, 0.2][Math.floor(random() * 5)];
  let written = 0;
  for (const [index, source] of sources.entries()) {
    if (!shares.has(dirname(source))) shares.set(dirname(source), anyShare());
    const share = random() < 0.1 ? anyShare() : shares.get(dirname(source));
    const room = ((index + 1) / sources.length) * megabytes * 2 ** 20 - written;
    let record = `TN:\nSF:${source}\n`;
    for (let line = 1; record.length < room; line++) record += `DA:${line},${random() < share ? 1 + (line % 40) : 0}\n`;
    record += 'end_of_record\n';
    writeFileSync(report, record);
    written += record.length;
  }
  closeSync(report);
}

/** `main` holds the history. The branch that is checked out widens the rules in one more commit. */
export function makeRepository(root, env, { files, rules, pathTool, commits = 1, reportMegabytes }) {
  const git = (args, input) => execFileSync('git', args, { cwd: root, env, input });
  const tree = treeOf(files - 1);
  const paths = [...tree.keys()];
  const sources = paths.filter((path) => /\d\.ts$/.test(path));
  const settings = settingsOf(rules, paths, pathTool);
  const random = seeded(1);
  const stream = [commit('main', 0, [...tree, [SETTINGS, settings]])];
  for (let number = 1; number < commits; number++) {
    const first = Math.floor(random() * sources.length);
    const changed = sources.slice(first, first + 1 + (number % 5));
    stream.push(
      commit(
        'main',
        number,
        changed.map((path) => [path, `${tree.get(path)}// ${number}\n`]),
      ),
    );
  }
  stream.push(commit('change', commits, [[SETTINGS, widened(settings)]], 'main'));
  mkdirSync(root, { recursive: true });
  git(['init', '-q', '--initial-branch=change']);
  git(['fast-import', '--quiet'], stream.join(''));
  git(['reset', '-q', '--hard']);
  if (reportMegabytes) writeReport(join(root, REPORT), sources, reportMegabytes);
}
