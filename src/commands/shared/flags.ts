// Declares a command to yargs, with the flags that several commands share.
import type { ArgumentsCamelCase, Argv } from 'yargs';
import { AGENT_CHOICES, type AgentChoice } from '../../agents/index.ts';

export const EXIT = { fine: 0, found: 1, failed: 2 } as const;
export type ExitCode = (typeof EXIT)[keyof typeof EXIT];

interface Definition<Flags> {
  readonly usage: string;
  readonly summary: string;
  flags(parser: Argv): Argv<Flags>;
  /** Imports the command's code, so that no other command spends time loading it. */
  run(flags: ArgumentsCamelCase<Flags>): Promise<ExitCode>;
}

export type Command = (parser: Argv) => Argv;

export function command<Flags>({ usage, summary, flags, run }: Definition<Flags>): Command {
  return (parser) =>
    parser.command(usage, summary, flags, async (given) => {
      process.exitCode = await run(given);
    });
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

/** A flag that takes one text. */
export const TEXT = { type: 'string', requiresArg: true, coerce: last<string> } as const;

export const FORMAT = choice(['text', 'json'], 'How to print the result');

/** `--agent claude --agent codex` means both. An unknown name is passed on, for yargs to refuse. */
function agentsNamed(given: AgentChoice | AgentChoice[]): AgentChoice {
  const names = [...new Set([given].flat())];
  return names.find((name) => !AGENT_CHOICES.includes(name)) ?? (names.length === 1 ? last(names) : 'all');
}

export const AGENT = {
  ...choice(AGENT_CHOICES, 'By default, the agents whose folders the repository has'),
  coerce: agentsNamed,
};
