#!/usr/bin/env node
// CommonJS, because Node takes longer to start its loader of ES modules than to load all of this program.
const { isAscii } = require('node:buffer');
const { existsSync, fstatSync, readFileSync, renameSync, rmSync, writeFileSync } = require('node:fs');
const { join } = require('node:path');
const { Script } = require('node:vm');

/** Keeps V8's bytecode of the functions that a command has used, so that its next run need not compile them. */
function keepBytecode(script, path) {
  // A failure uses too little of a command to be worth keeping.
  if (process.exitCode !== 0 && process.exitCode !== 1) return;
  const draft = `${path}.${process.pid}`;
  try {
    writeFileSync(draft, '', { flag: 'wx' });
    try {
      writeFileSync(draft, script.createCachedData());
      renameSync(draft, path);
    } finally {
      rmSync(draft, { force: true });
    }
  } catch {
    // A read-only install or a full disk costs only speed.
  }
}

const command = /^[a-z]{1,20}$/.exec(process.argv[2] ?? '')?.[0] ?? 'usage';

function run(dist) {
  // Any other use of `enforce`, such as a person's at a terminal, goes through the usual parser.
  const isHook = /^enforce --agent \w+$/.test(process.argv.slice(2).join(' ')) && !fstatSync(0).isCharacterDevice();
  const own = isHook ? 'hook.js' : `cli-${command}.js`;
  const filename = join(dist, existsSync(join(dist, own)) ? own : 'cli.js');
  const bytes = readFileSync(filename);
  const source = bytes.toString(isAscii(bytes) ? 'latin1' : 'utf8');
  // V8 tells sources apart by their length alone, so the name has the hash that opens the bundle.
  const build = source.slice('// '.length, source.indexOf('\n'));
  const path = join(dist, `${command}-${build}-${process.version}-${process.platform}-${process.arch}.bytecode`);
  let cachedData;
  try {
    cachedData = readFileSync(path);
  } catch {
    // This is the command's first run, or another user's umask hides the file.
  }
  const script = new Script(source, { filename, cachedData });
  // yargs exits outright after help or completion, which must not pass for a command's work.
  const end = command === 'usage' ? 'exit' : 'beforeExit';
  const module = {};
  if (!cachedData || script.cachedDataRejected)
    process.once(end, () => module.exports.wasTypical?.() !== false && keepBytecode(script, path));
  script.runInThisContext()(require, module, dist, filename);
  module.exports.main();
}

function failToBuild(error) {
  process.stderr.write(`error: ${error.message}\nhelp: install it again\n`);
  process.exitCode = 2;
}

const dist = join(__dirname, '..', 'dist');
if (existsSync(join(dist, 'cli.js'))) run(dist);
// An install from git has no dist/, and a script that built it at install time would break `npm install -g`.
else import('../scripts/first-run.js').then(({ bundleOnce }) => bundleOnce()).then(run, failToBuild);
