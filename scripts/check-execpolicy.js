// Holds `perms explain` against `codex execpolicy check`, on commands made from the rules of each .rules file.
//   node scripts/check-execpolicy.js CODEX FOLDER
import { execFileSync, spawnSync } from 'node:child_process';
import { copyFileSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

const PERMS = fileURLToPath(new URL('../bin/perms.js', import.meta.url));
const VERDICTS = { allow: 'allow', prompt: 'ask', forbidden: 'deny' };

/** Read with a regular expression, so that a rule which `perms` overlooks is still tried. */
function commandsIn(text) {
  const prefixes = [...text.matchAll(/pattern\s*=\s*(\[(?:[^[\]]|\[[^[\]]*\])*\])/g)].flatMap(([, list]) =>
    JSON.parse(list.replace(/,\s*\]/g, ']')).reduce(
      (starts, token) => starts.flatMap((start) => [token].flat().map((word) => [...start, word])),
      [[]],
    ),
  );
  const near = prefixes.flatMap((words) => [
    words,
    [...words, 'x'],
    [...words.slice(0, -1), `${words.at(-1)}x`],
    [`/usr/bin/${words[0]}`, ...words.slice(1)],
  ]);
  return [...new Map(near.map((words) => [words.join('\0'), words])).values()];
}

function lineOf(words) {
  return words.map((word) => (/^[\w./:-]+$/.test(word) ? word : `'${word.replaceAll("'", `'"'"'`)}'`)).join(' ');
}

const [codex, folder] = process.argv.slice(2).map((path) => resolve(path));
if (!folder) {
  console.error('usage: node scripts/check-execpolicy.js CODEX FOLDER');
  process.exit(2);
}
const scratch = mkdtempSync(join(tmpdir(), 'perms-execpolicy-'));
const [root, home] = [join(scratch, 'project'), join(scratch, 'home')];
const rules = join(root, '.codex/rules/default.rules');
const options = { cwd: root, env: { PATH: process.env.PATH, HOME: home }, encoding: 'utf8', maxBuffer: 2 ** 28 };
let [passed, failed] = [0, 0];
try {
  for (const path of [join(root, '.codex/rules'), home]) mkdirSync(path, { recursive: true });
  execFileSync('git', ['init', '--quiet'], options);
  for (const name of readdirSync(folder).filter((each) => each.endsWith('.rules'))) {
    copyFileSync(join(folder, name), rules);
    const commands = commandsIn(readFileSync(rules, 'utf8'));
    const input = JSON.stringify(commands.map((words) => ({ bash: lineOf(words) })));
    const explain = [PERMS, 'explain', '--agent', 'codex', '--calls', '-', '--format', 'json'];
    const { results } = JSON.parse(execFileSync(process.execPath, explain, { ...options, input }));
    for (const [index, words] of commands.entries()) {
      const check = ['execpolicy', 'check', '--resolve-host-executables', '--rules', rules, '--', ...words];
      const { status, stdout, error } = spawnSync(codex, check, options);
      if (error) throw error;
      const real = (status === 0 && VERDICTS[JSON.parse(stdout).decision]) || 'no rule';
      const predicted = results[index].rule ? results[index].verdict : 'no rule';
      if (predicted === real) passed++;
      else {
        failed++;
        console.log(`FAIL ${name}\n  ${lineOf(words)}: Codex says ${real}, perms ${predicted}`);
      }
    }
  }
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
console.log(`${passed} passed, ${failed} failed`);
process.exitCode = failed > 0 || passed === 0 ? 1 : 0;
