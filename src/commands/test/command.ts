import { constants } from 'node:os';
import type { Agent } from '../../model/agent.ts';
import { PermsError } from '../../util/errors.ts';
import { listed } from '../../util/words.ts';
import { agentFlag, command, EXIT, FORMAT, numeric, TEXT } from '../shared/flags.ts';
import { inert, print, printJson, tell, withProgress } from '../shared/terminal.ts';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
const LONGEST_TIMEOUT = 86_400;
const testable = (agents: readonly Agent[]): Agent[] => agents.filter(({ driver }) => driver);

/** One flag for each agent that can be tested live. Its program has the name of its id. */
const binaryFlags = (agents: readonly Agent[]): Record<string, typeof TEXT> =>
  Object.fromEntries(
    testable(agents).map(({ id, title }) => [
      `${id}-bin`,
      { ...TEXT, implies: 'live', describe: `The ${title} to ask. By default \`${id}\` on PATH` },
    ]),
  );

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
  flags: (parser, agents) =>
    parser
      .options({
        live: {
          type: 'boolean',
          describe: 'Put the tests, and a probe for each rule, to the real agent in a throwaway copy. Needs no key',
        },
        ...binaryFlags(agents),
        timeout: { ...numeric('Seconds that each start of an agent may take. By default 300'), implies: 'live' },
        agent: agentFlag(agents),
        verbose: { type: 'boolean', describe: 'Show every probe, also those of rules that hold' },
        format: FORMAT,
      })
      .example('$0 test', 'Do the settings still keep the boundary?')
      .example('$0 test --live', 'Does the installed agent agree?'),
  async run({ live, timeout, agent, verbose = false, format, ...rest }, agents) {
    if (timeout !== undefined && !(timeout > 0 && timeout <= LONGEST_TIMEOUT))
      throw new PermsError(`--timeout takes a number of seconds above 0, up to ${LONGEST_TIMEOUT}`);
    const binaries = Object.fromEntries(
      testable(agents).map(({ id }) => [id, rest[`${id}-bin`] as string | undefined]),
    );
    if (Object.values(binaries).includes(''))
      throw new PermsError(`${listed(testable(agents).map(({ id }) => `--${id}-bin`))} take a path`);
    const { test } = await import('./index.ts');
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
