import { agentFlag, command, EXIT, FORMAT } from '../shared/flags.ts';
import { inert, print, printJson } from '../shared/terminal.ts';

export const doctorCommand = command({
  usage: 'doctor',
  summary: 'Say whether the rules will be in force for an agent that starts here',
  flags: (parser, agents) =>
    parser
      .options({
        agent: agentFlag(agents),
        trust: { type: 'boolean', describe: 'First trust this project, and the hooks of perms, in your own settings' },
        format: FORMAT,
      })
      .example('$0 doctor --trust', 'In CI, before an unattended run'),
  async run({ agent, trust, format }) {
    const result = await (await import('./index.ts')).doctor({ agent, trust });
    if (format === 'json') printJson(result);
    else print((await import('./text.ts')).renderDoctor(inert(result)));
    return result.checks.some(({ status }) => status === 'fail') ? EXIT.found : EXIT.fine;
  },
});
