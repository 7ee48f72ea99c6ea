// The least that `init --by-coverage` could do: list the files, read the report by line, and log the commits.
//   node baseline.js REPORT COMMITS
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { createReadStream } from 'node:fs';
import { createInterface } from 'node:readline';

const [report, commits] = process.argv.slice(2);
const git = (...args) => execFileSync('git', args, { encoding: 'utf8', maxBuffer: 2 ** 30 }).split('\0');

const files = git('ls-files', '-z', '--cached', '--others', '--exclude-standard');
let lines = 0;
await once(
  createInterface({ input: createReadStream(report) }).on('line', () => lines++),
  'close',
);
const log = git('log', `--max-count=${commits}`, '--name-status', '--format=%ct', '-z');
console.log(files.length, lines, log.length);
