import { choice, command, EXIT, FORMAT } from '../command.ts';
import { inert, print, printJson, tell } from '../terminal.ts';

const FAILING = {
  error: ['error'],
  warning: ['error', 'warning'],
  info: ['error', 'warning', 'info'],
  never: [],
} as const;

export const lintCommand = command({
  usage: 'lint [files..]',
  summary: 'Find rules that do not do what they say',
  flags: (parser) =>
    parser
      .positional('files', { type: 'string', array: true, describe: 'Settings files to report on. By default, all' })
      .options({
        staged: { type: 'boolean', describe: 'Read only what is about to be committed' },
        user: { type: 'boolean', describe: 'Include your own user settings' },
        'fail-on': choice(['error', 'warning', 'info', 'never'], 'The least severity that exits 1 (default warning)'),
        format: FORMAT,
      })
      .example('$0 lint', 'Check the shared and the local settings')
      .example('$0 lint --staged', 'The line for a pre-commit hook'),
  async run(flags) {
    const result = await (await import('../../app/lint.ts')).lint(flags);
    if (flags.format === 'json') printJson(result);
    else print((await import('../render/lint.ts')).renderLint(inert(result)));
    for (const note of result.notes) tell('note', note);
    const failing: readonly string[] = FAILING[flags.failOn ?? 'warning'];
    return result.findings.some(({ severity }) => failing.includes(severity)) ? EXIT.found : EXIT.fine;
  },
});
