import { command, EXIT, FORMAT } from '../shared/flags.ts';
import { print, printJson } from '../shared/terminal.ts';

export const checksCommand = command({
  usage: 'checks [id]',
  summary: 'List the checks of lint, or explain one',
  flags: (parser) =>
    parser
      .positional('id', { type: 'string', describe: 'A check, such as write-rule' })
      .options({ format: FORMAT })
      .example('$0 checks write-rule', 'Why it matters, with an example'),
  async run({ id, format }) {
    const result = await (await import('./index.ts')).checks(id);
    if (format === 'json') printJson(result);
    else print((await import('./text.ts')).renderChecks(result, id !== undefined));
    return EXIT.fine;
  },
});
