import { PermsError } from '../../util/errors.ts';
import { diffFails, diffThresholds } from '../shared/fail-on.ts';
import { choice, command, EXIT, TEXT } from '../shared/flags.ts';
import { inert, print, printJson, tell, withProgress } from '../shared/terminal.ts';

export const diffCommand = command({
  usage: 'diff',
  summary: 'Show what a change lets the agent do',
  flags: (parser) =>
    parser
      .options({
        base: { ...TEXT, describe: 'Compare with where the change left this ref. By default the main branch' },
        head: { ...TEXT, describe: 'The change. By default the working tree' },
        'fail-on': {
          type: 'string',
          array: true,
          requiresArg: true,
          describe: 'Exit 1 on `widening`, `certain-widening` or `out-of-scope` (default never)',
        },
        scope: {
          type: 'string',
          array: true,
          requiresArg: true,
          describe: 'Count a file outside these features as out of scope',
        },
        format: choice(['text', 'json', 'markdown'], 'How to print the result'),
      })
      .example('$0 diff', 'What does this branch let the agent do?')
      .example('$0 diff --base HEAD', 'Only what is not committed')
      .example('$0 diff --fail-on certain-widening', 'A gate for CI')
      .example('$0 diff --scope billing', 'Did the work stay inside one feature?'),
  async run({ base, head, failOn = [], scope, format }) {
    const thresholds = diffThresholds(failOn, '--fail-on');
    if (base === '' || head === '') throw new PermsError('--base and --head take a branch, a tag or a commit');
    const { diff } = await import('./index.ts');
    const result = await withProgress((onProgress) => diff({ base, head, scope, onProgress }));
    if (format === 'json') printJson(result);
    else if (format === 'markdown') print((await import('./markdown.ts')).renderMarkdown(inert(result)));
    else print((await import('./text.ts')).renderDiff(inert(result)));
    for (const note of result.notes) tell('note', note);
    return diffFails(result, thresholds) ? EXIT.found : EXIT.fine;
  },
});
