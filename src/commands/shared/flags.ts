// Declares a command to yargs, with the flags that several commands share.
import type { ArgumentsCamelCase, Argv } from 'yargs';
import type { AgentChoice } from '../../agents/index.ts';
import type { Agent } from '../../model/agent.ts';
import { PermsError } from '../../util/errors.ts';

export const EXIT = { fine: 0, found: 1, failed: 2 } as const;
export type ExitCode = (typeof EXIT)[keyof typeof EXIT];

interface Definition<Flags> {
  readonly usage: string;
  readonly summary: string;
  /** `agents` are passed in, since importing them here would slow `perms --help`. */
  flags(parser: Argv, agents: readonly Agent[]): Argv<Flags>;
  /** Imports the command's code, so that no other command spends time loading it. */
  run(flags: ArgumentsCamelCase<Flags>, agents: readonly Agent[]): Promise<ExitCode>;
}

export type Command = (parser: Argv, agents: readonly Agent[]) => Argv;

/** yargs gives what follows `--` to no positional argument, and does not refuse it either. `cap` reads it as a command. */
function withTrailingNames<Given extends { readonly _: readonly (string | number)[] }>(
  usage: string,
  given: Given,
): Given {
  const names = given._.slice(1).map(String);
  if (names.length === 0 || given._[0] === 'cap') return given;
  const list = /\[(\w+)\.\.\]/.exec(usage)?.[1];
  if (list === undefined) throw new PermsError(`Unknown argument: ${names[0]}`, 'see `perms --help`');
  return { ...given, [list]: [...((Reflect.get(given, list) as string[] | undefined) ?? []), ...names] };
}

interface Internals {
  getInternalMethods(): { getUsageInstance(): { cacheHelpMessage(): void } };
}

/** As soon as a command has started, yargs lays out its help in case it fails. We never show that, and it is slow. */
function skipHelpLayout(parser: Argv): void {
  (parser as Argv & Internals).getInternalMethods().getUsageInstance().cacheHelpMessage = () => {};
}

export function command<Flags>({ usage, summary, flags, run }: Definition<Flags>): Command {
  return (parser, agents) => {
    const declare = (own: Argv): Argv<Flags> => flags(own, agents);
    return parser.command(usage, summary, declare, async (given) => {
      skipHelpLayout(parser);
      process.exitCode = await run(withTrailingNames(usage, given), agents);
    });
  };
}

/** yargs makes a list of a flag that is given twice. The last one counts. */
export function last<Value>(value: Value | Value[]): Value {
  return Array.isArray(value) ? (value.at(-1) as Value) : value;
}

export function choice<const Choices extends readonly string[]>(
  choices: Choices,
  describe: string,
): { choices: Choices; describe: string; requiresArg: true; coerce: (value: Choices[number]) => Choices[number] } {
  return { choices, describe, requiresArg: true, coerce: last };
}

export function numeric(describe: string): {
  type: 'string';
  describe: string;
  requiresArg: true;
  coerce: (value: string) => number;
} {
  return {
    type: 'string',
    describe,
    requiresArg: true,
    coerce: (value) => Number(last(value).replace(/%$/, '').trim() || Number.NaN),
  };
}

export const TEXT = { type: 'string', requiresArg: true, coerce: last<string> } as const;

export const FORMAT = choice(['text', 'json'], 'How to print the result');

/** Naming two agents means all. An unknown name is passed on, for yargs to refuse. */
export function agentFlag(
  agents: readonly Agent[],
  describe = 'By default, the agents whose folders the repository has',
): ReturnType<typeof choice<AgentChoice[]>> {
  const choices: AgentChoice[] = [...agents.map(({ id }) => id), 'all'];
  const coerce = (given: AgentChoice | AgentChoice[]): AgentChoice => {
    const names = [...new Set([given].flat())];
    return names.find((name) => !choices.includes(name)) ?? (names.length === 1 ? last(names) : 'all');
  };
  return { ...choice(choices, describe), coerce };
}
