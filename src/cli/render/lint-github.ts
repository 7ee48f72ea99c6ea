import type { LintResult } from '../../app/lint/types.ts';

const COMMANDS = { error: 'error', warning: 'warning', info: 'notice' } as const;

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
    const properties = Object.entries(place).map(
      ([name, value]) => `${name}=${String(value).replace(/[%\r\n:,]/g, encodeURIComponent)}`,
    );
    const text = [message, ...(label ? [label] : []), `help: ${help}`].join('\n');
    return `::${COMMANDS[severity]} ${properties.join(',')}::${text.replace(/[%\r\n]/g, encodeURIComponent)}`;
  });
}
