// The thread behind `inThread` in cli.ts. It loads dist/cli.js once, and runs it for each command line that it is sent.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import { Readable } from 'node:stream';
import { fileURLToPath } from 'node:url';
import { runInThisContext } from 'node:vm';
import { workerData } from 'node:worker_threads';

const { port, done } = workerData;
let output;

function answer(result) {
  port.postMessage(result);
  Atomics.store(done, 0, 1);
  Atomics.notify(done, 0);
}

process.on('uncaughtException', (error) => answer({ crash: error.stack }));
process.on('exit', () => answer({ crash: 'it ended the process, so run it with `repo.spawn`' }));
for (const name of ['stdout', 'stderr']) {
  process[name].write = (text) => {
    output[name] += text;
    return true;
  };
}

const filename = fileURLToPath(new URL('../../dist/cli.js', import.meta.url));
const cli = {};
runInThisContext(readFileSync(filename, 'utf8'), filename)(createRequire(filename), cli, dirname(filename), filename);

port.on('message', async ({ argv, input }) => {
  Object.defineProperty(process, 'stdin', { value: Readable.from([Buffer.from(input)]), configurable: true });
  output = { stdout: '', stderr: '' };
  process.argv = argv;
  process.exitCode = 0;
  await cli.exports.main();
  process.stdout.removeAllListeners('error');
  answer({ status: process.exitCode, ...output });
});
