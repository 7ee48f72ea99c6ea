import type { LintResult } from '../../model/api.d.ts';

const COMMANDS = { error: 'error', warning: 'warning', info: 'notice' } as const;

export function workflowCommand(name: string, place: Record<string, unknown>, lines: readonly string[]): string {
  const properties = Object.entries(place).map(
    ([key, value]) => `${key}=${String(value).replace(/[%\r\n:,]/g, encodeURIComponent)}`,
  );
  return `::${name} ${properties.join(',')}::${lines.join('\n').replace(/[%\r\n]/g, encodeURIComponent)}`;
}

/** GitHub's workflow commands, which it shows as annotations on a pull request. */
export function renderGithub({ findings }: LintResult): string[] {
  return findings.map(({ severity, check, file, line, column, endLine, endColumn, message, label, help }) => {
    // GitHub takes columns only for a mark within one line.
    const place = {
      file,
      line,
      endLine,
      ...(line === endLine && { col: column, endColumn }),
      title: `perms: ${check}`,
    };
    return workflowCommand(COMMANDS[severity], place, [message, ...(label ? [label] : []), `help: ${help}`]);
  });
}
