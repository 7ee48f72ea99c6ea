import { agentFlag, command, EXIT, FORMAT, TEXT } from '../shared/flags.ts';
import { inert, print, printJson, tell, withProgress } from '../shared/terminal.ts';

const PATHS = { type: 'string', array: true, requiresArg: true } as const;

export const statsCommand = command({
  usage: 'stats',
  summary: "Show how often a person had to step in, from the agents' logs",
  flags: (parser, agents) =>
    parser
      .options({
        since: { ...TEXT, describe: 'Only from this date (2026-03-01), or in this span (10d, 4w, 3mo)' },
        branch: { ...TEXT, describe: 'Only on this branch, or on those that match a glob' },
        agent: agentFlag(agents, 'Whose logs to read. By default all'),
        replay: { type: 'boolean', describe: "Judge the logged calls under today's rules" },
        logs: { ...PATHS, describe: "Read copies of logs, as from CI, instead of this machine's" },
        checkout: { ...PATHS, describe: 'Another path at which the repository lay when the logs were written' },
        format: FORMAT,
      })
      .example('$0 stats --since 4w', 'The last four weeks')
      .example('$0 stats --branch "epic/*"', 'One epic')
      .example('$0 stats --replay', "How many prompts would today's rules have saved?"),
  async run({ since, branch, agent, replay, logs, checkout, format }) {
    const { stats } = await import('./index.ts');
    const options = { since, branch, agent, replay, logs, checkouts: checkout };
    const result = await withProgress((onProgress) => stats({ ...options, onProgress }));
    if (format === 'json') printJson(result);
    else print((await import('./text.ts')).renderStats(inert(result)));
    for (const note of result.notes) tell('note', note);
    return EXIT.fine;
  },
});
