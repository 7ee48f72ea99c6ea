import { PermsError } from '../../util/errors.ts';
import { count } from '../../util/words.ts';
import { type Command, command, EXIT, FORMAT, numeric, TEXT } from '../shared/flags.ts';
import { confirm, inert, print, printJson, relay, tell, withProgress } from '../shared/terminal.ts';

const JOB = { type: 'string', demandOption: true, describe: "The job's name" } as const;
const TARGETS = {
  type: 'string',
  demandOption: true,
  describe: 'A file with one target a line, a CSV file or a JSON array',
} as const;
const COLUMN = {
  ...TEXT,
  describe: "The name or number of the CSV column, or the key in each of JSON's objects",
} as const;

/** What follows `--`, exactly as it was typed. */
function afterDashes(): string[] {
  const at = process.argv.indexOf('--', 2);
  return at < 0 ? [] : process.argv.slice(at + 1);
}

/** The rules deny `perms cap approve` by its first words, so `perms cap --yes approve` must not work. */
function requirePlainSpelling(step: string): void {
  if (process.argv[2] !== 'cap' || process.argv[3] !== step)
    throw new PermsError(`options have to follow \`perms cap ${step}\``);
}

const approve = command({
  usage: 'approve <job> <targets>',
  summary: 'Freeze a list, a command and a total (for a person)',
  flags: (parser) =>
    parser
      .positional('job', JOB)
      .positional('targets', TARGETS)
      .options({
        max: numeric("The most actions in all (default: the list's length)"),
        column: COLUMN,
        'env-file': { ...TEXT, describe: 'Keys that only this command gets' },
        freeze: {
          type: 'string',
          array: true,
          nargs: 1,
          describe: 'A file outside the repository that must not change either',
        },
        unfreeze: {
          type: 'string',
          array: true,
          nargs: 1,
          describe: 'A file, folder or glob that may change. The command must not load it',
        },
        yes: { type: 'boolean', alias: 'y', describe: 'Do not ask' },
      })
      .example('$0 cap approve mail merchants.txt -- ./send-mail {}', '{} stands for each target'),
  async run(flags) {
    requirePlainSpelling('approve');
    const { proposal, save } = await (await import('./approve.ts')).prepareApproval({
      ...flags,
      command: afterDashes(),
    });
    print((await import('./text.ts')).renderProposal(inert(proposal)));
    for (const warning of proposal.warnings) tell('warning', warning);
    if (!flags.yes && !(await confirm('Approve?'))) {
      print(['Not approved.']);
      return EXIT.found;
    }
    save();
    print([inert(`Approved. It runs with: perms cap run ${proposal.job} ${flags.targets}`)]);
    return EXIT.fine;
  },
});

const run = command({
  usage: 'run <job> <targets>',
  summary: 'Check the whole list, then run the approved command once for each target',
  flags: (parser) =>
    parser
      .positional('job', JOB)
      .positional('targets', TARGETS)
      .options({
        column: COLUMN,
        'dry-run': { type: 'boolean', describe: 'Check the list and do nothing' },
        format: FORMAT,
      })
      .example('$0 cap run mail merchants.txt', 'Targets that are done are skipped'),
  async run(flags) {
    const { runJob } = await import('./run.ts');
    const given = afterDashes();
    const result = await withProgress((onProgress) =>
      runJob({ ...flags, command: given.length > 0 ? given : undefined, onProgress, onOutput: relay }),
    );
    if (flags.format === 'json') printJson(result);
    else print((await import('./text.ts')).renderRun(inert(result)));
    return result.breach || result.failure || result.unsettled.length > 0 ? EXIT.found : EXIT.fine;
  },
});

const status = command({
  usage: 'status [job]',
  summary: 'Show what is done, left and unknown',
  flags: (parser) =>
    parser
      .positional('job', { type: 'string', describe: 'By default, all' })
      .options({ format: FORMAT })
      .example('$0 cap status mail', 'How far has this job come?'),
  async run(flags) {
    const result = await (await import('./status.ts')).jobStatus(flags);
    if (flags.format === 'json') printJson(result);
    else print((await import('./text.ts')).renderStatus(inert(result)));
    return EXIT.fine;
  },
});

const settle = command({
  usage: 'settle <job> [targets..]',
  summary: 'Say what happened to a target whose outcome is unknown (for a person)',
  flags: (parser) =>
    parser
      .positional('job', JOB)
      .positional('targets', { type: 'string', array: true, describe: 'Put one that starts with a dash after --' })
      .options({
        done: { type: 'boolean', describe: 'It was acted on', conflicts: 'retry' },
        retry: { type: 'boolean', describe: 'Nothing happened, so the next run may act' },
      })
      .example('$0 cap settle mail shop201@example.com --retry', 'The provider shows no such mail'),
  async run(flags) {
    requirePlainSpelling('settle');
    const targets = [...(flags.targets ?? []), ...afterDashes()];
    if (targets.length === 0 || !(flags.done || flags.retry))
      throw new PermsError('name a target, and give --done or --retry', '`perms cap status` lists what is open');
    await (await import('./status.ts')).settle({ job: flags.job, targets, as: flags.done ? 'done' : 'retry' });
    print([`Settled ${count(targets.length, 'target')} as ${flags.done ? 'done' : 'not done; the next run may act'}.`]);
    return EXIT.fine;
  },
});

export const capCommand: Command = (parser, agents) =>
  parser.command('cap', 'Repeat an action within what a person approved', (inner) =>
    [approve, run, status, settle]
      .reduce((each, add) => add(each, agents), inner)
      .demandCommand(1, 'name a step: approve, run, status or settle')
      .example('$0 cap approve mail merchants.txt -- ./send-mail {}', 'A person approves the list and the command')
      .example('$0 cap run mail merchants.txt', 'The agent runs it'),
  );
