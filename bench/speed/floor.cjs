// Asks git what `lint` or `diff` has to know about the files, all at once, and does nothing with the answers.
//   node floor.cjs lint|diff
// CommonJS, as bin/perms.js is, so that it starts as quickly.
const { execFile } = require('node:child_process');
const { promisify } = require('node:util');

const git = (line) => promisify(execFile)('git', line.split(' '), { encoding: 'buffer', maxBuffer: 2 ** 30 });

const FILES = 'ls-files -z -t --cached --others --exclude-standard';
const QUESTIONS = {
  lint: [FILES, 'ls-files -z --others --ignored --exclude-standard --directory'],
  diff: [FILES, 'ls-tree -z -r main', 'diff -z --name-status -M main --'],
};

git('rev-parse --show-toplevel').then(() => Promise.all(QUESTIONS[process.argv[2]].map(git)));
