import type { Context } from '../../../model/agent.ts';
import { nameOf } from '../../../util/paths.ts';
import { mayRead, mayWrite } from '../commands/file-use.ts';
import type { ClaudeRule } from '../rule.ts';
import { sessionOf } from '../session.ts';
import type { ClaudeSettings } from '../settings.ts';
import { groundOf } from './index.ts';

/** Words and `&&`: nothing that the shell would respell, and no redirect. */
const PLAIN_LINE = /^[\w@:./ &=+-]*$/;

function keysOf({ rules }: ClaudeSettings, tool: string): Map<string, ClaudeRule> {
  const own = rules.filter((rule) => rule.tool === tool);
  return new Map(own.map((rule) => [`${rule.verdict} ${rule.text}`, rule]));
}

/** A plain line is decided differently only where it has every word of a changed rule, or a program that uses files. */
export function affectedCommands(
  before: ClaudeSettings,
  after: ClaudeSettings,
  context: Context,
): (command: string) => boolean {
  if (groundOf(sessionOf(before, context)) !== groundOf(sessionOf(after, context))) return () => true;
  const [was, is] = [keysOf(before, 'Bash'), keysOf(after, 'Bash')];
  const changedWords = [...was, ...is]
    .filter(([key]) => !was.has(key) || !is.has(key))
    .map(([, { content }]) => content?.match(/\w+/g) ?? []);
  // The order and the file of a path rule count too, since an exception reaches only those before it.
  const listOf = ({ rules }: ClaudeSettings, tool: string): string =>
    JSON.stringify(
      rules.filter((rule) => rule.tool === tool).map(({ verdict, text, file }) => [verdict, text, file.path]),
    );
  const [reads, writes] = ['Read', 'Edit'].map((tool) => listOf(before, tool) !== listOf(after, tool));
  const usesChanged = (program: string): boolean =>
    (reads && mayRead(program)) || (writes && mayWrite(program)) || false;
  return (command) =>
    !PLAIN_LINE.test(command) ||
    changedWords.some((words) => words.every((word) => command.includes(word))) ||
    command.split(/[ &=]/).some((word) => usesChanged(nameOf(word)));
}
