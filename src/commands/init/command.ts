// The flags of `perms init`, and which of its jobs they ask for.

import type { Agent } from '../../model/agent.ts';
import { listed } from '../../util/words.ts';
import { agentFlag, command, EXIT, FORMAT, last, numeric } from '../shared/flags.ts';
import { inert, print, printJson, tell, withProgress } from '../shared/terminal.ts';

const SAVED_FLAGS = [
  'agent',
  'by-feature',
  'by-commits',
  'alias',
  'with-related',
  'unattended',
  'enforce',
  'sandbox',
  'allow-at',
  'deny-below',
  'max-rules',
];

const sandboxOwners = (agents: readonly Agent[]): string[] =>
  agents.filter(({ manifest }) => manifest.sandboxKey).map(({ title }) => `${title}'s`);

/** `--no-by-coverage` and `--no-by-feature` give false. */
function listOrFalse(given: readonly (string | number | boolean)[]): string[] | false {
  return given.includes(false) ? false : given.map(String);
}

export const initCommand = command({
  usage: 'init',
  summary: 'Write permission rules for this repository',
  flags: (parser, agents) =>
    parser
      .options({
        'by-coverage': {
          type: 'array',
          coerce: listOrFalse,
          describe: 'Allow well-tested code and deny untested code. Give reports, or let it find them',
        },
        'by-feature': {
          type: 'array',
          coerce: listOrFalse,
          describe: 'Allow the files of these features. With no name, list the likely ones',
        },
        alias: { type: 'string', array: true, describe: "The code's own words for the feature" },
        'with-related': { type: 'boolean', describe: "Also allow the files that change with the feature's" },
        'by-commits': {
          type: 'string',
          requiresArg: true,
          coerce: last<string | false>,
          describe: 'Allow the places that a range of commits touched',
        },
        unattended: { type: 'boolean', describe: 'Keep the scope in acceptEdits, and where prompts are skipped' },
        enforce: {
          type: 'boolean',
          describe: 'Install a hook that holds every file and command to the policy, with budgets',
        },
        sandbox: {
          type: 'boolean',
          describe: `Turn on ${listed(sandboxOwners(agents))} sandbox, so that scripts are held too`,
        },
        local: { type: 'boolean', describe: "Write your own scope, and leave the team's files alone" },
        managed: {
          type: 'string',
          requiresArg: true,
          coerce: last<string>,
          describe: "Write the policy's denies and gates into this folder, as an administrator's files",
          conflicts: ['local', 'by-coverage', ...SAVED_FLAGS.filter((flag) => flag !== 'agent')],
        },
        'allow-at': numeric('Coverage from which a file may be allowed (default 80)'),
        'deny-below': numeric('Coverage below which a file is denied (default 50)'),
        'max-rules': numeric('The most rules on top of the baseline (default 60)'),
        'accept-drop': { type: 'boolean', describe: 'Follow a report that covers far less than the last one' },
        agent: agentFlag(agents),
        'dry-run': { type: 'boolean', describe: 'Show the diff and write nothing' },
        check: {
          type: 'boolean',
          describe: 'Write nothing, and exit 1 if the settings are not what the config and the lock give',
          conflicts: ['remove', 'dry-run', ...SAVED_FLAGS],
        },
        remove: {
          type: 'boolean',
          describe: 'Take out all that init added',
          conflicts: ['by-coverage', ...SAVED_FLAGS],
        },
        verbose: { type: 'boolean', describe: 'Give the whole summary, and not only what fits a screen' },
        format: FORMAT,
      })
      .example('$0 init', 'Protect deployment, secrets and the rules themselves')
      .example('$0 init --by-coverage', 'Also follow the coverage report')
      .example('$0 init --local --by-feature tasklists', 'Scope your own agent to one feature')
      .example('$0 init --by-commits main..sample', 'Allow the places that a sample branch touched')
      .example('$0 init --check --by-coverage', 'In CI, after the tests: are the rules still true?')
      .example('$0 init --no-by-coverage', 'Stop following coverage'),
  async run(flags) {
    function show<Result extends { warnings: readonly string[] }>(
      result: Result,
      render: (result: Result) => string[],
    ): void {
      if (flags.format === 'json') printJson(result);
      else print(render(inert(result)));
      for (const warning of result.warnings) tell('warning', warning);
    }
    if (flags.managed !== undefined) {
      const result = await (await import('./managed.ts')).initManaged({ ...flags, managed: flags.managed });
      show(result, (await import('./text/managed.ts')).renderManaged);
      return flags.check && result.changes.length > 0 ? EXIT.found : EXIT.fine;
    }
    if (flags.check) {
      const { checkInit } = await import('./check.ts');
      const result = await withProgress((onProgress) => checkInit({ ...flags, onProgress }));
      show(result, (await import('./text/check.ts')).renderCheck);
      return result.drift.length > 0 ? EXIT.found : EXIT.fine;
    }
    if (flags.byFeature && !/[^\s,]/.test(flags.byFeature.join(''))) {
      const { likelyFeatures } = await import('./likely-features.ts');
      show(await likelyFeatures(flags), (await import('./text/scope.ts')).renderLikelyFeatures);
      return EXIT.fine;
    }
    const result = flags.remove
      ? await (await import('./remove.ts')).remove(flags)
      : await withProgress(async (onProgress) => (await import('./index.ts')).init({ ...flags, onProgress }));
    const { renderInit, renderNextStep } = await import('./text/index.ts');
    show(result, (shown) => renderInit(shown, flags.verbose));
    if (flags.format !== 'json') print(renderNextStep(result, flags.verbose));
    return EXIT.fine;
  },
});
