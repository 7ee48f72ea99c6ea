import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { count } from '../../util/words.ts';
import { agentFlag, command, EXIT, last } from '../shared/flags.ts';
import { inert, print, printFile, tell, withProgress } from '../shared/terminal.ts';

const TEXT = { type: 'string', nargs: 1, coerce: last<string> } as const;

export const reportCommand = command({
  usage: 'report',
  summary: 'Draw what the agents may touch, as one offline HTML file',
  flags: (parser, agents) =>
    parser
      .options({
        base: { ...TEXT, describe: 'Also show what changed since this branch or commit' },
        output: { ...TEXT, alias: 'o', default: 'perms-report.html', describe: 'A file, or - for standard output' },
        agent: agentFlag(agents),
      })
      .example('$0 report --base main', 'The map, and what this branch changes'),
  async run({ base, output, agent }) {
    const { report } = await import('./index.ts');
    const { reportHtml, writeReport } = await import('./html.ts');
    const data = inert(await withProgress((onProgress) => report({ base, output, agent, onProgress })));
    if (output === '-') printFile(reportHtml(data));
    else {
      await writeReport(output, reportHtml(data));
      const parts = [count(data.files.length, 'file'), count(data.commands.length, 'command')];
      if (data.review) parts.push(`${count(data.review.changes.length, 'change')} since ${data.review.ref}`);
      print([`Wrote ${inert(output)}: ${parts.join(', ')}.`, `Open ${pathToFileURL(resolve(output))}`]);
    }
    for (const note of data.notes) tell('note', note);
    return EXIT.fine;
  },
});
