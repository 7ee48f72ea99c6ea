// What the action tells the runner.
import { randomUUID } from 'node:crypto';
import { appendFileSync } from 'node:fs';
import { workflowCommand } from '../commands/lint/github.ts';
import { withoutSecrets } from '../commands/shared/mask.ts';
import { inert, print } from '../commands/shared/terminal.ts';
import { PermsError } from '../util/errors.ts';
import { runnerValue } from './inputs.ts';

export function annotate(level: 'error' | 'warning' | 'notice', lines: readonly string[], file?: string): void {
  print([workflowCommand(level, { ...(file && { file: inert(file) }), title: 'perms' }, inert(lines))]);
}

/** The runner obeys commands that it finds in the log, so it is told to stop for the repository's text. */
export function log(lines: readonly string[]): void {
  const token = randomUUID();
  print([`::stop-commands::${token}`, ...lines, `::${token}::`]);
}

export function summarise(lines: readonly string[]): void {
  appendFileSync(runnerValue('GITHUB_STEP_SUMMARY'), `${lines.join('\n')}\n\n`);
}

export function errorLines(error: unknown): string[] {
  const help = error instanceof PermsError && error.help ? [`help: ${error.help}`] : [];
  return withoutSecrets([error instanceof Error ? error.message : String(error), ...help]);
}
