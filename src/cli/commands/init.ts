import { AGENT, command, EXIT, FORMAT, numeric } from '../command.ts';
import { inert, print, printJson, tell, withProgress } from '../terminal.ts';

/** A list flag: its values, or false after `--no-…`. */
function strategy(given: readonly (string | number | boolean)[]): string[] | false {
  return given.includes(false) ? false : given.map(String);
}

export const initCommand = command({
  usage: 'init',
  summary: 'Write permission rules for this repository',
  flags: (parser) =>
    parser
      .options({
        'by-coverage': {
          type: 'array',
          coerce: strategy,
          describe: 'Allow well-tested code and deny untested code. Give reports, or let it find them',
        },
        'allow-at': numeric('Coverage from which a file may be allowed (default 80)'),
        'deny-below': numeric('Coverage below which a file is denied (default 50)'),
        'max-rules': numeric('The most rules on top of the baseline (default 60)'),
        agent: AGENT,
        'dry-run': { type: 'boolean', describe: 'Show the diff and write nothing' },
        remove: {
          type: 'boolean',
          describe: 'Take out all that init added',
          conflicts: ['agent', 'by-coverage', 'allow-at', 'deny-below', 'max-rules'],
        },
        format: FORMAT,
      })
      .example('$0 init', 'Protect deployment, secrets and the rules themselves')
      .example('$0 init --by-coverage', 'Also follow the coverage report')
      .example('$0 init --no-by-coverage', 'Stop following coverage'),
  async run(flags) {
    const result = flags.remove
      ? await (await import('../../app/init/remove.ts')).remove(flags)
      : await withProgress(async (onProgress) =>
          (await import('../../app/init/index.ts')).init({ ...flags, onProgress }),
        );
    if (flags.format === 'json') printJson(result);
    else print((await import('../render/init.ts')).renderInit(inert(result)));
    for (const warning of result.warnings) tell('warning', warning);
    return EXIT.fine;
  },
});
