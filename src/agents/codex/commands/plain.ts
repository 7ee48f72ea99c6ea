import type { ShellScript, SimpleCommand } from '../../../shell/split.ts';
import type { ShellWord } from '../../../shell/word.ts';

function isPlainWord({ literal, text }: ShellWord): boolean {
  const unquoted = text.replace(/'[^']*'|"(?:[^"\\$]|\\[^$`"\\\n])*"/g, '');
  return literal && !/[\\$"*?[\]{}~^#]|^=/.test(unquoted);
}

function obstacleIn({ assignments, redirects, words }: SimpleCommand): string | undefined {
  if (assignments.length > 0) return 'an assignment';
  if (redirects.length > 0) return 'a redirect';
  if (/["']/.test(words[0]?.text ?? '')) return 'a quoted program';
  if (/^(export|declare|typeset|local|readonly|unset)$/.test(words[0]?.text ?? '')) return 'a declaration';
  return words.every(isPlainWord) ? undefined : 'a variable, wildcard or escape';
}

/** What keeps Codex from splitting a line into commands. It then holds the rules only against the shell itself. */
export function obstacleOf(line: string, { commands, constructs, error }: ShellScript): string | undefined {
  if (error !== undefined) return 'a syntax error';
  if (constructs.has('substitution') || constructs.has('process')) return 'a substitution';
  if (constructs.has('background')) return 'a background job';
  if ([...constructs].some((construct) => construct !== 'time')) return 'a compound command';
  const unquoted = line.replace(/\\.|'[^']*'|"(?:[^"\\]|\\.)*"/gs, 'x');
  if (/(^|[\s;&|])#/.test(unquoted)) return 'a comment';
  return unquoted.includes('|&') ? 'a redirect' : commands.map(obstacleIn).find(Boolean);
}

/** The words of each command. To Codex, `time` is a program and not a keyword. */
export function wordsOf({ commands, pipelines }: ShellScript): string[][] {
  const laterStages = new Set(pipelines.flatMap((stages) => stages.slice(1)));
  return commands.map((command) => [
    ...(command.within.includes('time') && !laterStages.has(command) ? ['time'] : []),
    ...command.words.map(({ value }) => value),
  ]);
}
