// The GitHub Action: what action.yml runs.
import { EXIT, type ExitCode } from '../commands/shared/flags.ts';
import { annotate, errorLines, readInputs } from './runner.ts';
import { checkStep, diffStep, lintStep } from './steps.ts';

function failure(error: unknown): ExitCode {
  annotate('error', errorLines(error));
  return EXIT.failed;
}

async function run(): Promise<number> {
  const inputs = readInputs();
  const codes: ExitCode[] = [];
  // A step that fails must not keep the others' results from the reviewer.
  for (const step of [diffStep, lintStep, checkStep])
    codes.push(await step(inputs).then((passed) => (passed ? EXIT.fine : EXIT.found), failure));
  return Math.max(...codes);
}

process.exitCode = await run().catch(failure);
