import { constants } from 'node:os';
import { PermsError } from '../../util/errors.ts';
import { AGENT, command, EXIT, FORMAT, last, numeric } from '../shared/flags.ts';
import { inert, print, printJson, tell, withProgress } from '../shared/terminal.ts';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
const LONGEST_TIMEOUT = 86_400;
const BINARY = { type: 'string', requiresArg: true, coerce: last<string>, implies: 'live' } as const;

/** Lets the work clean up after Ctrl-C, and only then ends the process as the signal would have. */
async function interruptibly<Result>(work: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
  const controller = new AbortController();
  const abort = (name: NodeJS.Signals): void => controller.abort(name);
  for (const name of SIGNALS) process.on(name, abort);
  try {
    return await work(controller.signal);
  } finally {
    for (const name of SIGNALS) process.off(name, abort);
    if (controller.signal.aborted) process.exit(128 + constants.signals[controller.signal.reason as NodeJS.Signals]);
  }
}

export const testCommand = command({
  usage: 'test',
  summary: "Run the team's boundary tests, if wanted against the installed agents",
  flags: (parser) =>
    parser
      .options({
        live: {
          type: 'boolean',
          describe: 'Put the tests, and a probe for each rule, to the real agent in a throwaway copy. Needs no key',
        },
        'claude-bin': { ...BINARY, describe: 'The Claude Code to ask. By default `claude` on PATH' },
        'codex-bin': { ...BINARY, describe: 'The Codex to ask. By default `codex` on PATH' },
        timeout: { ...numeric('Seconds that each start of an agent may take. By default 300'), implies: 'live' },
        agent: AGENT,
        verbose: { type: 'boolean', describe: 'Show every probe, also those of rules that hold' },
        format: FORMAT,
      })
      .example('$0 test', 'Do the settings still keep the boundary?')
      .example('$0 test --live', 'Does the installed agent agree?'),
  async run({ live, claudeBin, codexBin, timeout, agent, verbose = false, format }) {
    if (timeout !== undefined && !(timeout > 0 && timeout <= LONGEST_TIMEOUT))
      throw new PermsError(`--timeout takes a number of seconds above 0, up to ${LONGEST_TIMEOUT}`);
    if (claudeBin === '' || codexBin === '') throw new PermsError('--claude-bin and --codex-bin take a path');
    const { test } = await import('./index.ts');
    const binaries = { claude: claudeBin, codex: codexBin };
    const result = await withProgress((onProgress) =>
      live
        ? interruptibly((signal) => test({ agent, onProgress, live: { binaries, timeoutSeconds: timeout, signal } }))
        : test({ agent, onProgress }),
    );
    if (format === 'json') printJson(result);
    else print((await import('./text.ts')).renderTest(inert(result), verbose));
    for (const note of result.notes) tell('note', note);
    const { pass, fail, differs } = result.summary;
    if (fail + differs > 0) return EXIT.found;
    if (pass === 0) throw new PermsError('no call could be probed, so nothing is proved');
    return EXIT.fine;
  },
});
