import { readFileSync } from 'node:fs';
import type { Agent } from '../../model/agent.ts';
import type { CallJson } from '../../model/call.ts';
import { PermsError } from '../../util/errors.ts';
import { listed } from '../../util/words.ts';
import { agentFlag, command, EXIT, FORMAT, last, TEXT } from '../shared/flags.ts';
import { inert, print, printJson, tell, withProgress } from '../shared/terminal.ts';

const REPEATABLE = { type: 'string', array: true, nargs: 1 } as const;
const titlesWithModes = (agents: readonly Agent[]): string[] =>
  agents.filter(({ modes }) => modes).map(({ title }) => title);

async function callsIn(path: string): Promise<CallJson[]> {
  const { parseCalls } = await import('../shared/decisions.ts');
  const { text } = await import('node:stream/consumers');
  const file =
    path === '-'
      ? { path: 'standard input', text: await text(process.stdin) }
      : { path, text: readFileSync(path, 'utf8') };
  return parseCalls(file) as CallJson[];
}

export const explainCommand = command({
  usage: 'explain [paths..]',
  summary: 'Say what an agent may do with a path or command, and why',
  flags: (parser, agents) =>
    parser
      .positional('paths', { type: 'string', array: true, describe: 'Files or folders to edit' })
      .options({
        bash: { ...REPEATABLE, describe: 'A shell command' },
        read: { ...REPEATABLE, describe: 'A file to read' },
        fetch: { ...REPEATABLE, describe: 'A URL' },
        tool: { ...REPEATABLE, describe: 'A tool, such as mcp__db__query' },
        calls: {
          type: 'string',
          nargs: 1,
          coerce: last<string>,
          describe: 'A JSON list of calls, or - for standard input',
        },
        agent: agentFlag(agents),
        mode: { ...TEXT, describe: `${listed(titlesWithModes(agents), 'or')}'s permission mode` },
        format: FORMAT,
      })
      .example('$0 explain deploy/prod.sh', 'May the agent edit this file?')
      .example('$0 explain --bash "git -C . push"', 'May it run this command?'),
  async run(flags) {
    const given = { edit: flags.paths, read: flags.read, bash: flags.bash, fetch: flags.fetch, tool: flags.tool };
    const calls: CallJson[] = Object.entries(given).flatMap(([kind, targets = []]) =>
      targets.map((target) => ({ [kind]: target })),
    );
    if (flags.calls !== undefined) calls.push(...(await callsIn(flags.calls)));
    else if (calls.length === 0)
      throw new PermsError('nothing to explain', 'give a path, or --bash, --read or --calls');
    const { explain } = await import('./index.ts');
    const { agent, mode } = flags;
    const result = await withProgress((onProgress) => explain({ calls, agent, mode, onProgress }));
    if (flags.format === 'json') printJson(result);
    else print((await import('./text.ts')).renderExplain(inert(result)));
    for (const note of result.notes) tell('note', note);
    return EXIT.fine;
  },
});
