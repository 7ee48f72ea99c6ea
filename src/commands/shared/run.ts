// Parses the command line, runs the command that it names, and reports a failure.
import yargs from 'yargs/yargs';
import { version } from '../../../package.json';
import { PermsError, systemErrorCode } from '../../util/errors.ts';
import { type Command, EXIT } from './flags.ts';
import { tell } from './terminal.ts';

async function parse(commands: readonly Command[]): Promise<void> {
  const args = process.argv.slice(2);
  // A command's flags depend on the agents. With no command, as in `perms --help`, loading them would only cost time.
  const agents = args.every((word) => word.startsWith('-')) ? [] : (await import('../../agents/index.ts')).AGENTS;
  await commands
    .reduce((parser, add) => add(parser, agents), yargs(args))
    .scriptName('perms')
    .usage('Limits what coding agents may do in a repository.\n\nUsage: $0 <command> [options]')
    .example('$0 init --by-coverage', 'Write rules that follow the coverage report')
    .example('$0 lint', 'Check the rules that you have')
    .example('$0 explain deploy/prod.sh', 'May the agent edit this file?')
    .example('$0 init --help', "A command's own options and examples")
    .detectLocale(false)
    .parserConfiguration({ 'dot-notation': false, 'parse-positional-numbers': false })
    .demandCommand(1, 'name a command; `perms init --by-coverage` is the usual start')
    .recommendCommands()
    .strict()
    .version(version)
    .alias('help', 'h')
    .wrap(Math.min(110, process.stdout.columns ?? 110))
    .fail((message, error) => {
      throw message ? new PermsError(message.replace(/\s*\n\s*/g, ' '), 'see `perms --help`') : error;
    })
    .parseAsync();
}

async function explainFailure(error: unknown): Promise<void> {
  const { withoutSecrets } = await import('../../catalog/credentials.ts');
  tell('error', withoutSecrets(error instanceof Error ? error.message : String(error)));
  if (error instanceof PermsError && error.help) tell('help', withoutSecrets(error.help));
  if (process.env.PERMS_DEBUG && error instanceof Error) tell('help', error.stack ?? '');
  process.exitCode = EXIT.failed;
}

/** Runs the command that `process.argv` names, and sets `process.exitCode`. */
export function runCommand(commands: readonly Command[]): Promise<void> {
  // A reader such as `head` may close the pipe early.
  process.stdout.on('error', (error) => process.exit(systemErrorCode(error) === 'EPIPE' ? undefined : EXIT.failed));
  return parse(commands).catch(explainFailure);
}
