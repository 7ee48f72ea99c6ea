import { PermsError } from '../../util/errors.ts';
import { choice, command, EXIT } from '../shared/flags.ts';

export const enforceCommand = command({
  usage: 'enforce',
  summary: "Answer an agent's hook from the policy. `perms init --enforce` installs it",
  flags: (parser, agents) =>
    parser
      .options({
        agent: {
          ...choice(
            agents.filter(({ manifest }) => manifest.hooksFile).map(({ id }) => id),
            'The agent that calls it',
          ),
          demandOption: true,
        },
      })
      .example(`$0 enforce --agent ${agents[0]?.id} < event.json`, 'What does the hook answer to this event?'),
  async run({ agent }) {
    if (process.stdin.isTTY)
      throw new PermsError(
        'this command is for an agent, which sends it an event',
        '`perms explain` shows what it would answer',
      );
    await (await import('./index.ts')).enforceStandardInput(agent as string);
    return EXIT.fine;
  },
});
