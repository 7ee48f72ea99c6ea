import { PermsError } from '../../util/errors.ts';
import { LINT_LEVELS, lintFails } from '../shared/fail-on.ts';
import { choice, command, EXIT, TEXT } from '../shared/flags.ts';
import { inert, print, printJson, tell, withProgress } from '../shared/terminal.ts';

export const lintCommand = command({
  usage: 'lint [files..]',
  summary: 'Find rules that do not do what they say',
  flags: (parser) =>
    parser
      .positional('files', { type: 'string', array: true, describe: 'Settings files to report on. By default, all' })
      .options({
        staged: { type: 'boolean', describe: 'Read only what is about to be committed' },
        base: { ...TEXT, describe: 'Report only the findings that this ref does not have' },
        all: { type: 'boolean', describe: 'Show every finding in full, info too' },
        user: { type: 'boolean', describe: 'Include your own user settings' },
        'fail-on': choice(LINT_LEVELS, 'The least severity that exits 1 (default warning)'),
        fix: { type: 'boolean', describe: 'Make the edits that loosen no verdict' },
        'unsafe-fixes': { type: 'boolean', describe: 'Also make those that grant something, or drop a comment' },
        'dry-run': { type: 'boolean', describe: 'Show the fixes as a diff and write nothing' },
        format: choice(['text', 'json', 'github', 'sarif'], 'How to print the result'),
      })
      .example('$0 lint', 'Check the shared and the local settings')
      .example('$0 lint --fix --dry-run', 'See what can be mended safely')
      .example('$0 lint --staged', 'The line for a pre-commit hook'),
  async run(flags) {
    // `perms init` gates `perms lint --fix` by its text, so another spelling, such as `perms --fix lint`, must not work.
    const isPlain = process.argv[2] === 'lint' && process.argv.some((word) => /^--(fix|unsafe-fixes)/.test(word));
    if ((flags.fix || flags.unsafeFixes) && !isPlain)
      throw new PermsError('write it as `perms lint --fix` or `perms lint --unsafe-fixes`');
    const { lint } = await import('./index.ts');
    const result = await withProgress((onProgress) => lint({ ...flags, onProgress }));
    if (flags.format === 'json') printJson(result);
    else if (flags.format === 'sarif') printJson(await (await import('./sarif.ts')).sarifOf(result));
    else if (flags.format === 'github') print((await import('./github.ts')).renderGithub(inert(result)));
    else
      print(
        (await import('./text.ts')).renderLint(
          inert(result),
          flags.dryRun ?? false,
          flags.all || flags.failOn === 'info',
        ),
      );
    for (const note of result.notes) tell('note', note);
    return lintFails(result, flags.failOn ?? 'warning') ? EXIT.found : EXIT.fine;
  },
});
